// The textured ring that the demo and the remote-webgl experiment draw. It is plain WebGL 1.
"use strict";

Object.assign(window, (() => {
  const [AROUND, ACROSS, TEXTURE_SIDE] = [32, 16, 64];

  const VERTEX_SHADER = `
    attribute vec2 place;
    uniform vec3 view; // the turn about two axes, and the canvas's height over its width
    varying vec2 texel;
    varying float light;
    vec3 turned(vec3 v) {
      vec2 c = cos(view.xy), s = sin(view.xy);
      v.xz = mat2(c.x, -s.x, s.x, c.x) * v.xz;
      v.yz = mat2(c.y, s.y, -s.y, c.y) * v.yz;
      return v;
    }
    void main() {
      vec2 c = cos(place * 6.2831853), s = sin(place * 6.2831853);
      vec3 normal = vec3(c.x * c.y, s.x * c.y, s.y), position = turned(vec3(c.x, s.x, 0) + 0.4 * normal);
      texel = place * vec2(6, 2);
      light = 0.35 + 0.65 * max(dot(turned(normal), vec3(-0.37, 0.56, 0.74)), 0.0);
      gl_Position = vec4(position * vec3(2.3 * view.z, 2.3, -1), 4.0 - position.z);
    }`;
  const FRAGMENT_SHADER = `
    precision mediump float;
    uniform sampler2D bricks;
    varying vec2 texel;
    varying float light;
    void main() { gl_FragColor = vec4(texture2D(bricks, texel).rgb * light, 1); }`;

  /** @param {WebGLRenderingContext} gl */
  function uploadMesh(gl) {
    const [places, indices] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let around = 0; around <= AROUND; around++) {
      for (let across = 0; across <= ACROSS; across++) {
        const [here, next] = [places.length / 2, places.length / 2 + ACROSS + 1];
        if (around < AROUND && across < ACROSS) indices.push(here, next, here + 1, here + 1, next, next + 1);
        places.push(around / AROUND, across / ACROSS);
      }
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(places), gl.STATIC_DRAW);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(indices), gl.STATIC_DRAW);
  }

  /** @param {WebGLRenderingContext} gl */
  function uploadBricks(gl) {
    const pixels = new Uint8Array(3 * TEXTURE_SIDE ** 2);
    for (let at = 0; at < TEXTURE_SIDE ** 2; at++) {
      const y = Math.floor(at / TEXTURE_SIDE), x = at + (y & 16);
      const shade = 12 * (((x >> 5) + (y >> 4) * 3) % 4);
      pixels.set(x % 32 < 2 || y % 16 < 2 ? [235, 235, 225] : [20 + shade, 120 + shade, 190 + shade], 3 * at);
    }
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, TEXTURE_SIDE, TEXTURE_SIDE, 0, gl.RGB, gl.UNSIGNED_BYTE, pixels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  }

  /**
   * @param {WebGLRenderingContext} gl
   * @returns {(yaw: number, pitch: number) => void} draws it, turned by these angles
   */
  function createModel(gl) {
    const program = gl.createProgram();
    for (const [type, source] of new Map([[Number(gl.VERTEX_SHADER), VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    uploadMesh(gl);
    uploadBricks(gl);
    const [place, view] = [gl.getAttribLocation(program, "place"), gl.getUniformLocation(program, "view")];
    gl.vertexAttribPointer(place, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(place);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.clearColor(0.96, 0.96, 0.94, 1);
    return (yaw, pitch) => {
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.uniform3f(view, yaw, pitch, gl.drawingBufferHeight / gl.drawingBufferWidth);
      gl.drawElements(gl.TRIANGLES, 6 * AROUND * ACROSS, gl.UNSIGNED_SHORT, 0);
    };
  }

  return { createModel };
})());
