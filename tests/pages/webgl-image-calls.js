// A valid series of calls on textures and framebuffers, for `webgl2-mutations.js` to damage.
/* exported imageCalls, IMAGE_SHADERS */

const IMAGE_SHADERS = {
  vertex: "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 1); }",
  fragment: "uniform lowp sampler2D image; out lowp vec4 colour; void main() { colour = texture(image, gl_FragCoord.xy); }",
};

function imageCalls(gl, program) {
  gl.getExtension("EXT_color_buffer_half_float");
  const [flat, cube, volume, array, depths] = Array.from({ length: 5 }, () => gl.createTexture());
  const [samples, sampledDepths] = [gl.createRenderbuffer(), gl.createRenderbuffer()];
  const [multisampled, layered, resolved] = Array.from({ length: 3 }, () => gl.createFramebuffer());
  const [buffer, sampler] = [gl.createBuffer(), gl.createSampler()];
  const [bytes, floats, words] = [new Uint8Array(512), new Float32Array(512), new Uint32Array(512)];
  const [canvas, data] = [new OffscreenCanvas(8, 8), new ImageData(8, 8)];
  canvas.getContext("2d", { willReadFrequently: false }).fillRect(0, 0, 4, 4);
  const both = gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT;
  return [
    ...["ROW_LENGTH", "IMAGE_HEIGHT", "SKIP_ROWS", "SKIP_PIXELS", "SKIP_IMAGES", "FLIP_Y_WEBGL", "PREMULTIPLY_ALPHA_WEBGL"]
      .map((name) => ["pixelStorei", gl[`UNPACK_${name}`], 0]),
    ["pixelStorei", gl.PACK_ROW_LENGTH, 5],
    ["bindBuffer", gl.PIXEL_UNPACK_BUFFER, null],
    ["bindBuffer", gl.PIXEL_PACK_BUFFER, null],
    ["bindTexture", gl.TEXTURE_2D, depths],
    ["texImage2D", gl.TEXTURE_2D, 0, gl.DEPTH24_STENCIL8, 4, 4, 0, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8, words, 1],
    ["bindTexture", gl.TEXTURE_2D, flat],
    ["texImage2D", gl.TEXTURE_2D, 0, gl.RGBA16F, 4, 4, 0, gl.RGBA, gl.FLOAT, floats, 3],
    ["texParameteri", gl.TEXTURE_2D, gl.TEXTURE_BASE_LEVEL, 0],
    ["generateMipmap", gl.TEXTURE_2D],
    ["texSubImage2D", gl.TEXTURE_2D, 1, 1, 0, 1, 2, gl.RGBA, gl.HALF_FLOAT, canvas],
    ["bindTexture", gl.TEXTURE_CUBE_MAP, cube],
    ["texStorage2D", gl.TEXTURE_CUBE_MAP, 2, gl.RGBA8, 4, 4],
    ["bindTexture", gl.TEXTURE_3D, volume],
    ["texImage3D", gl.TEXTURE_3D, 0, gl.RGB8, 4, 4, 2, 0, gl.RGB, gl.UNSIGNED_BYTE, data],
    ["generateMipmap", gl.TEXTURE_3D],
    ["bindTexture", gl.TEXTURE_2D_ARRAY, array],
    ["texStorage3D", gl.TEXTURE_2D_ARRAY, 2, gl.RG8UI, 4, 4, 3],
    ["bindBuffer", gl.PIXEL_UNPACK_BUFFER, buffer],
    ["bufferData", gl.PIXEL_UNPACK_BUFFER, bytes, gl.STREAM_COPY],
    ["texSubImage3D", gl.TEXTURE_2D_ARRAY, 0, 1, 1, 1, 3, 2, 2, gl.RG_INTEGER, gl.UNSIGNED_BYTE, 7],
    ["bindFramebuffer", gl.FRAMEBUFFER, layered],
    ["framebufferTextureLayer", gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, volume, 0, 1],
    ["framebufferTextureLayer", gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT1, array, 0, 2],
    ["framebufferTexture2D", gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT2, gl.TEXTURE_CUBE_MAP_POSITIVE_Y, cube, 0],
    ["drawBuffers", [gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1, gl.COLOR_ATTACHMENT2]],
    ["clearBufferuiv", gl.COLOR, 1, words, 2],
    ["readBuffer", gl.COLOR_ATTACHMENT2],
    ["copyTexSubImage3D", gl.TEXTURE_3D, 0, 1, 1, 0, -1, 2, 3, 3],
    ["readPixels", 1, -1, 4, 3, gl.RGBA, gl.UNSIGNED_BYTE, bytes, 5],
    ["bindRenderbuffer", gl.RENDERBUFFER, samples],
    ["renderbufferStorageMultisample", gl.RENDERBUFFER, 4, gl.RGBA16F, 4, 4],
    ["bindRenderbuffer", gl.RENDERBUFFER, sampledDepths],
    ["renderbufferStorageMultisample", gl.RENDERBUFFER, 2, gl.DEPTH24_STENCIL8, 4, 4],
    ["bindFramebuffer", gl.FRAMEBUFFER, multisampled],
    ["framebufferRenderbuffer", gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, samples],
    ["framebufferRenderbuffer", gl.FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.RENDERBUFFER, sampledDepths],
    ["samplerParameterf", sampler, gl.TEXTURE_MAX_LOD, 1],
    ["bindSampler", 0, sampler],
    ["useProgram", program],
    ["drawArrays", gl.TRIANGLES, 0, 3],
    ["clearBufferfi", gl.DEPTH_STENCIL, 0, 0.5, 7],
    ["bindFramebuffer", gl.DRAW_FRAMEBUFFER, resolved],
    ["framebufferTexture2D", gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, flat, 0],
    ["framebufferTexture2D", gl.DRAW_FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.TEXTURE_2D, depths, 0],
    ["blitFramebuffer", 0, 1, 3, 4, 0, 1, 3, 4, gl.COLOR_BUFFER_BIT | both, gl.NEAREST],
    ["bindFramebuffer", gl.READ_FRAMEBUFFER, layered],
    ["blitFramebuffer", 5, -1, 0, 3, 0, 0, 3, 7, gl.COLOR_BUFFER_BIT, gl.LINEAR],
    ["copyTexImage2D", gl.TEXTURE_2D, 2, gl.LUMINANCE_ALPHA, 1, 1, 4, 2, 0],
    ["bindBuffer", gl.PIXEL_PACK_BUFFER, buffer],
    ["readPixels", 0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, 3],
    ["deleteTexture", volume],
  ];
}
