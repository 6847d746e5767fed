// Text and handwriting on WebGL, which can draw neither. Pages load it as /overlays.js.
// Each overlay is drawn by other means and uploaded as a texture, but only after it has changed.
"use strict";

Object.assign(window, (() => {
  /** @typedef {[number, number]} Point */

  /**
   * Makes a texture that may have any size, and leaves it bound.
   * @param {WebGLRenderingContext} gl
   * @param {number} [filter]
   * @returns {WebGLTexture}
   */
  function createTexture(gl, filter = gl.LINEAR) {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
    return texture;
  }

  /**
   * Makes a function that lays a premultiplied texture over a rectangle, given in pixels from the
   * canvas's top left. It changes the program, the viewport, blending and attribute 0.
   * @param {WebGLRenderingContext} gl
   * @returns {(texture: WebGLTexture, x: number, y: number, width: number, height: number) => void}
   */
  function createStamp(gl) {
    const [program, corners] = [gl.createProgram(), gl.createBuffer()];
    /** @type {[number, string][]} */
    const sources = [
      [gl.VERTEX_SHADER, `attribute vec2 corner; varying vec2 place;
        void main() { place = corner; gl_Position = vec4(corner * vec2(2, -2) + vec2(-1, 1), 0, 1); }`],
      [gl.FRAGMENT_SHADER, `uniform sampler2D image; varying highp vec2 place;
        void main() { gl_FragColor = texture2D(image, place); }`],
    ];
    for (const [type, source] of sources) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.bindAttribLocation(program, 0, "corner");
    gl.linkProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, corners);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0, 0, 1, 0, 0, 1, 1, 1]), gl.STATIC_DRAW);
    return (texture, x, y, width, height) => {
      gl.useProgram(program);
      gl.bindBuffer(gl.ARRAY_BUFFER, corners);
      gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(0);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.enable(gl.BLEND);
      gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      gl.viewport(x, gl.drawingBufferHeight - y - height, width, height);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    };
  }

  class Overlay {
    /** How often it has been uploaded. */
    uploads = 0;
    isStale = true;
    uploading = Promise.resolve();

    /**
     * @param {WebGLRenderingContext} gl
     * @param {number} width
     * @param {number} height
     * @param {number} [filter] `gl.NEAREST` shows its pixels when it is enlarged
     */
    constructor(gl, width, height, filter) {
      this.gl = gl;
      this.texture = createTexture(gl, filter);
      this.canvas = Object.assign(document.createElement("canvas"), { width, height });
    }

    /** @returns {CanvasRenderingContext2D} that of its canvas, cleared */
    blank() {
      const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
      context.clearRect(0, 0, this.canvas.width, this.canvas.height);
      return context;
    }

    /** @returns {TexImageSource | Promise<TexImageSource>} */
    render() {
      return this.canvas;
    }

    /**
     * Brings the texture up to date, if it is not.
     * @returns {Promise<WebGLTexture>}
     */
    async update() {
      if (this.isStale) {
        this.isStale = false;
        // One upload waits for the other, so that the newest is the last.
        const upload = () => this.upload();
        this.uploading = this.uploading.then(upload, upload);
      }
      await this.uploading;
      return this.texture;
    }

    /** @returns {Promise<void>} */
    async upload() {
      const [gl, source] = [this.gl, await this.render()];
      gl.bindTexture(gl.TEXTURE_2D, this.texture);
      gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
      this.uploads++;
    }
  }

  /** One line of black text, two thirds as tall as the overlay, drawn by a 2D canvas. */
  class CanvasText extends Overlay {
    text = "";

    /** @param {string} text */
    setText(text) {
      this.isStale ||= text !== this.text;
      this.text = text;
    }

    /** @returns {{ size: number, baseline: number }} */
    metrics() {
      return { size: Math.round(this.canvas.height * 2 / 3), baseline: Math.round(this.canvas.height * 3 / 4) };
    }

    /** @returns {TexImageSource | Promise<TexImageSource>} */
    render() {
      const [context, { size, baseline }] = [this.blank(), this.metrics()];
      context.font = `${size}px sans-serif`;
      context.fillText(this.text, 2, baseline);
      return this.canvas;
    }
  }

  /** The same, drawn by an SVG image, which has to be loaded and decoded first. */
  class SvgText extends CanvasText {
    /** @returns {Promise<TexImageSource>} */
    async render() {
      const [{ width, height }, { size, baseline }] = [this.canvas, this.metrics()];
      // XML has no way to write a control character, or half of a surrogate pair.
      const text = this.text.replace(/[\p{Cc}\p{Cs}]/gu, " ").replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      const image = new Image();
      image.src = `data:image/svg+xml,${encodeURIComponent(
        `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
        <text xml:space="preserve" x="2" y="${baseline}" font-family="sans-serif" font-size="${size}">${text}</text></svg>`)}`;
      await image.decode();
      return image;
    }
  }

  /** Handwriting: strokes of a round pen. */
  class Annotations extends Overlay {
    /** @type {Point[][]} */
    strokes = [];

    /**
     * @param {Point} point
     * @param {boolean} beginsStroke
     */
    add(point, beginsStroke) {
      // A stroke begins a hair away from its point, so that a tap leaves a dot.
      if (beginsStroke || this.strokes.length === 0) this.strokes.push([[point[0] - 0.1, point[1]]]);
      this.strokes[this.strokes.length - 1].push(point);
      this.isStale = true;
    }

    /** @returns {TexImageSource} */
    render() {
      const context = Object.assign(this.blank(), { lineWidth: 4, lineCap: "round", lineJoin: "round", strokeStyle: "#d55e00" });
      for (const stroke of this.strokes) {
        context.beginPath();
        stroke.forEach(([x, y]) => context.lineTo(x, y));
        context.stroke();
      }
      return this.canvas;
    }
  }

  return { overlays: { createTexture, createStamp, CanvasText, SvgText, Annotations } };
})());
