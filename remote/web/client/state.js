// A copy of what `getParameter` would say on the server, kept up by watching the calls go by.
import { GL } from "./connection.js";
import { WEBGL } from "./description.js";

/** The methods whose arguments are one parameter, with the kind of list that it is. */
const LISTS = {
  blendColor: ["BLEND_COLOR", Float32Array], clearColor: ["COLOR_CLEAR_VALUE", Float32Array], colorMask: ["COLOR_WRITEMASK", Array],
  depthRange: ["DEPTH_RANGE", Float32Array], scissor: ["SCISSOR_BOX", Int32Array], viewport: ["VIEWPORT", Int32Array],
};

/** @type {Record<string, string>} The methods whose arguments are a parameter each. A `+` joins two that get the same. */
const SCALARS = {
  activeTexture: "ACTIVE_TEXTURE", clearDepth: "DEPTH_CLEAR_VALUE", clearStencil: "STENCIL_CLEAR_VALUE", cullFace: "CULL_FACE_MODE",
  depthFunc: "DEPTH_FUNC", depthMask: "DEPTH_WRITEMASK", frontFace: "FRONT_FACE", lineWidth: "LINE_WIDTH", useProgram: "CURRENT_PROGRAM",
  blendEquation: "BLEND_EQUATION_RGB+BLEND_EQUATION_ALPHA", blendEquationSeparate: "BLEND_EQUATION_RGB BLEND_EQUATION_ALPHA",
  blendFunc: "BLEND_SRC_RGB+BLEND_SRC_ALPHA BLEND_DST_RGB+BLEND_DST_ALPHA",
  blendFuncSeparate: "BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA",
  polygonOffset: "POLYGON_OFFSET_FACTOR POLYGON_OFFSET_UNITS", sampleCoverage: "SAMPLE_COVERAGE_VALUE SAMPLE_COVERAGE_INVERT",
};

/** The same for the stencil, which has each parameter for the front and for the back. */
const STENCILS = { stencilFunc: "FUNC REF VALUE_MASK", stencilMask: "WRITEMASK", stencilOp: "FAIL PASS_DEPTH_FAIL PASS_DEPTH_PASS" };

/** The parameter that tells what is bound to each target. */
const BINDINGS = new Map([
  ...["ARRAY_BUFFER", "ELEMENT_ARRAY_BUFFER", "FRAMEBUFFER", "RENDERBUFFER"].map((target) => [target, `${target}_BINDING`]),
  ...["2D", "CUBE_MAP"].map((kind) => [`TEXTURE_${kind}`, `TEXTURE_BINDING_${kind}`]),
].map(([target, parameter]) => [GL[target], GL[parameter]]));

const { VERTEX_ARRAY_BINDING_OES } = WEBGL.extensions.OES_vertex_array_object.constants;

export class State {
  /** @type {Map<number | string, any>} */
  #values = new Map();

  /** @type {Record<string, (...values: any[]) => void>} What each method does to it. */
  effects = {
    enable: (name) => this.#set(name, true),
    disable: (name) => this.#set(name, false),
    hint: (name, value) => this.#set(name, value),
    pixelStorei: (name, value) => this.#set(name, value),
    bindVertexArrayOES: (array) => this.#set(VERTEX_ARRAY_BINDING_OES, array),
  };

  /**
   * @param {number[]} size
   * @param {Record<string, boolean>} attributes
   */
  constructor(size, { alpha, antialias, depth, stencil }) {
    for (const name of ["bindBuffer", "bindFramebuffer", "bindRenderbuffer", "bindTexture"]) {
      this.effects[name] = (target, object) => this.#set(BINDINGS.get(target) ?? 0, object);
    }
    for (const [name, [parameter, List]] of Object.entries(LISTS)) {
      this.effects[name] = (...values) => this.#set(GL[String(parameter)], Object(List).from(values));
    }
    for (const [name, parameters] of Object.entries(SCALARS)) this.effects[name] = (...values) => this.#setEach("", parameters, values);
    for (const [name, parameters] of Object.entries(STENCILS)) {
      this.effects[name] = (...values) => this.effects[`${name}Separate`](GL.FRONT_AND_BACK, ...values);
      this.effects[`${name}Separate`] = (face, ...values) => {
        if (face !== GL.BACK) this.#setEach("STENCIL_", parameters, values);
        if (face !== GL.FRONT) this.#setEach("STENCIL_BACK_", parameters, values);
      };
    }
    for (const name of ["viewport", "scissor"]) this.effects[name](0, 0, ...size);
    const buffers = { ALPHA_BITS: alpha, DEPTH_BITS: depth, STENCIL_BITS: stencil, SAMPLES: antialias, SAMPLE_BUFFERS: antialias };
    for (const [name, isThere] of Object.entries(buffers)) if (!isThere) this.#set(GL[name], 0);
  }

  /**
   * Each texture unit and each vertex array has bindings of its own.
   * @param {number} name
   * @returns {number | string}
   */
  #keyOf(name) {
    if (name === GL.TEXTURE_BINDING_2D || name === GL.TEXTURE_BINDING_CUBE_MAP) return `${name} ${this.get(GL.ACTIVE_TEXTURE)}`;
    return name === GL.ELEMENT_ARRAY_BUFFER_BINDING ? `${name} ${this.get(VERTEX_ARRAY_BINDING_OES)?.id}` : name;
  }

  /**
   * @param {number} name
   * @param {unknown} value
   */
  #set(name, value) {
    if (name in WEBGL.parameters) this.#values.set(this.#keyOf(name), typeof WEBGL.parameters[name] === "boolean" ? Boolean(value) : value ?? null);
  }

  /**
   * @param {string} prefix
   * @param {string} parameters
   * @param {unknown[]} values
   */
  #setEach(prefix, parameters, values) {
    parameters.split(" ").forEach((names, index) => names.split("+").forEach((name) => this.#set(GL[prefix + name], values[index])));
  }

  /**
   * @param {number} name
   * @returns {any} undefined if there is no such parameter
   */
  get(name) {
    const key = this.#keyOf(name);
    if (this.#values.has(key)) {
      const value = this.#values.get(key);
      return value?.isDeleted && name !== GL.CURRENT_PROGRAM ? null : value?.slice?.() ?? value;
    }
    const usual = WEBGL.parameters[name];
    if (typeof usual !== "object" || usual === null) return usual;
    return Array.isArray(usual) ? [...usual] : Object.entries(usual).map(([List, values]) => Reflect.get(globalThis, List).from(values))[0];
  }
}
