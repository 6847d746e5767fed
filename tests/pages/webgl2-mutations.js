// Plays a valid series of WebGL 2 calls again and again, each time with a few of them damaged.
// It logs how many rounds raised an error, how many did not, and whether the context was lost.
/* exported mutateCalls */

const ODD = [0, 1, 2, 3, 4, 5, 7, 16, 255, 256, -1, 2 ** 31 - 1, 2 ** 32, 2 ** 53, NaN, null];

const SHADERS = {
  vertex: `layout(location = 0) in vec4 place; layout(location = 1) in ivec2 shift; uniform Block { vec4 scale; }; uniform mat2x3 m;
    flat out vec4 tint; void main() { tint = vec4(m[1], gl_VertexID); gl_Position = place * scale + vec4(shift, 0, 0); }`,
  fragment: "flat in lowp vec4 tint; out lowp vec4 colour; void main() { colour = tint; }",
  captured: ["tint"],
};

function programOf(gl, { vertex, fragment, captured = [] }) {
  const program = gl.createProgram();
  for (const [type, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.transformFeedbackVaryings(program, captured, gl.SEPARATE_ATTRIBS);
  gl.linkProgram(program);
  return program;
}

function validCalls(gl, program) {
  const [vertices, indices, block, recorded, pixels] = Array.from({ length: 5 }, () => gl.createBuffer());
  const [query, counter] = [gl.createQuery(), gl.createQuery()];
  const floats = Float32Array.from({ length: 64 }, (_, index) => index % 3 - 1);
  return [
    ["useProgram", program],
    ["bindVertexArray", gl.createVertexArray()],
    ["bindTransformFeedback", gl.TRANSFORM_FEEDBACK, gl.createTransformFeedback()],
    ["bindBuffer", gl.ARRAY_BUFFER, vertices],
    ["bufferData", gl.ARRAY_BUFFER, floats, gl.STATIC_DRAW, 0, 64],
    ["vertexAttribPointer", 0, 3, gl.HALF_FLOAT, false, 6, 2],
    ["vertexAttribIPointer", 1, 2, gl.SHORT, 4, 0],
    ["enableVertexAttribArray", 0],
    ["enableVertexAttribArray", 1],
    ["vertexAttribDivisor", 1, 2],
    ["bindBuffer", gl.ELEMENT_ARRAY_BUFFER, indices],
    ["bufferData", gl.ELEMENT_ARRAY_BUFFER, new Uint16Array([0, 1, 2, 65535, 3, 4, 5, 6]), gl.STATIC_DRAW],
    ["bindBufferRange", gl.UNIFORM_BUFFER, 1, block, 256, 16],
    ["bufferData", gl.UNIFORM_BUFFER, 512, gl.DYNAMIC_DRAW],
    ["copyBufferSubData", gl.ARRAY_BUFFER, gl.UNIFORM_BUFFER, 4, 256, 16],
    ["uniformBlockBinding", program, 0, 1],
    ["uniformMatrix2x3fv", gl.getUniformLocation(program, "m"), true, floats, 2, 6],
    ["beginQuery", gl.ANY_SAMPLES_PASSED, query],
    ["drawRangeElements", gl.TRIANGLE_STRIP, 0, 6, 8, gl.UNSIGNED_SHORT, 0],
    ["drawElementsInstanced", gl.POINTS, 4, gl.UNSIGNED_SHORT, 2, 3],
    ["bindBufferBase", gl.TRANSFORM_FEEDBACK_BUFFER, 0, recorded],
    ["bufferData", gl.TRANSFORM_FEEDBACK_BUFFER, 256, gl.STREAM_READ],
    ["beginQuery", gl.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, counter],
    ["beginTransformFeedback", gl.LINES],
    ["drawArraysInstanced", gl.LINES, 1, 5, 3],
    ["endTransformFeedback"],
    ["endQuery", gl.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN],
    ["endQuery", gl.ANY_SAMPLES_PASSED],
    ["bindBuffer", gl.PIXEL_PACK_BUFFER, pixels],
    ["bufferData", gl.PIXEL_PACK_BUFFER, 256, gl.STREAM_READ],
    ["readPixels", 1, 1, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, 4],
    ["fenceSync", gl.SYNC_GPU_COMMANDS_COMPLETE, 0],
    ["bufferSubData", gl.PIXEL_PACK_BUFFER, 8, floats, 1, 2],
    ["getBufferSubData", gl.TRANSFORM_FEEDBACK_BUFFER, 16, floats, 2, 8],
    ["deleteQuery", query],
    ["deleteBuffer", recorded],
  ];
}

function mutateCalls(rounds, makeCalls = validCalls, shaders = SHADERS) {
  let seed = 7;
  const below = (limit) => (seed = seed * 48271 % 2147483647) % limit;
  const pick = (list) => list[below(list.length)];
  const gl = new OffscreenCanvas(8, 8).getContext("webgl2");
  const program = programOf(gl, shaders);
  let refused = 0;
  for (let round = 0; round < rounds; round++) {
    const calls = makeCalls(gl, program);
    const values = calls.flatMap((call) => call.slice(1));
    // The first round is left as it is.
    for (let left = round === 0 ? 0 : 1 + below(3); left > 0; left--) {
      const call = pick(calls);
      if (call.length === 1 || below(4) === 0) calls.splice(below(calls.length), below(2), call);
      else call[1 + below(call.length - 1)] = pick(pick([ODD, values]));
    }
    for (const [name, ...given] of calls) {
      try {
        gl[name](...given);
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
      }
    }
    const error = gl.getError();
    if (error && round === 0) throw new Error("the valid calls are refused");
    refused += Number(error !== gl.NO_ERROR);
    // The next round must not find anything active.
    gl.endTransformFeedback();
    [gl.ANY_SAMPLES_PASSED, gl.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN].forEach((target) => gl.endQuery(target));
    while (gl.getError());
  }
  gl.finish();
  setTimeout(() => console.log(refused, rounds - refused, gl.isContextLost()));
}
