// Shaders and programs. The client takes each for sound until the server has said otherwise.
import { GL } from "./connection.js";
import { declarationsOf } from "./declarations.js";
import { WEBGL } from "./description.js";

/**
 * @typedef {import("./wire.js").RemoteObject} RemoteObject
 * @typedef {import("./declarations.js").Active} Active
 * @typedef {RemoteObject & { type: number, source: string, compiled?: Record<string, Active[]> }} Shader
 * @typedef {{ attributes: Active[], uniforms: Active[], places: Map<string, number>, locations: Map<string, RemoteObject> }} Linked
 * @typedef {RemoteObject & { shaders: Set<Shader>, bound: Map<string, number>, linked?: Linked }} Program
 */

/**
 * Gives each attribute the first free location, unless the page has chosen one.
 * @param {Active[]} attributes
 * @param {Map<string, number>} bound
 * @returns {Map<string, number>}
 */
function placeAttributes(attributes, bound) {
  const [places, taken] = [new Map(), new Set()];
  for (const { name, type } of [...attributes].sort((a, b) => Number(bound.has(b.name)) - Number(bound.has(a.name)))) {
    const columns = [0, 1, 2, 3].slice(0, type >= GL.FLOAT_MAT2 && type <= GL.FLOAT_MAT4 ? type - GL.FLOAT_MAT2 + 2 : 1);
    let place = bound.get(name) ?? 0;
    while (!bound.has(name) && columns.some((column) => taken.has(place + column))) place++;
    for (const column of columns) taken.add(place + column);
    places.set(name, place);
  }
  return places;
}

/**
 * @param {import("./connection.js").Connection} connection
 * @param {Map<string, object>} extensions those that the page has asked for
 * @returns {import("./connection.js").Methods}
 */
export function programMethods(connection, extensions) {
  /** @param {RemoteObject} object */
  const logOf = (object) => connection.failures.get(object.id) ?? "";

  /**
   * @param {Record<number, unknown>} answers
   * @param {number} name
   */
  function choose(answers, name) {
    if (!(name in answers)) connection.errors.add(GL.INVALID_ENUM);
    return answers[name] ?? null;
  }

  /** The methods that change something here, and then go to the server. */
  const changes = {
    /** @type {(shader: Shader, source: string) => void} */
    shaderSource: (shader, source) => void (shader.source = String(source)),
    /** @type {(program: Program, shader: Shader) => void} */
    attachShader: (program, shader) => void program.shaders.add(shader),
    /** @type {(program: Program, shader: Shader) => void} */
    detachShader: (program, shader) => void program.shaders.delete(shader),
    /** @type {(program: Program, index: number, name: string) => void} */
    bindAttribLocation: (program, index, name) => void program.bound.set(name, index),

    /** @param {Shader} shader */
    compileShader(shader) {
      connection.failures.delete(shader.id);
      shader.compiled = declarationsOf(shader.source, [...extensions.keys()]);
    },

    /** @param {Program} program */
    linkProgram(program) {
      connection.failures.delete(program.id);
      const shaders = [...program.shaders].flatMap(({ compiled }) => (compiled ? [compiled] : []));
      const [attributes, uniforms] = ["attribute", "uniform"].map((kind) =>
        [...new Map(shaders.flatMap((shader) => shader[kind]).map((active) => [active.name, active])).values()]);
      const places = placeAttributes(attributes, program.bound);
      for (const [name, place] of places) connection.call("bindAttribLocation", [program, place, name]);
      program.linked = shaders.length === 2 ? { attributes, uniforms, places, locations: new Map() } : undefined;
    },
  };

  /** @type {import("./connection.js").Methods} */
  const queries = {
    createShader: (type) => Object.assign(connection.create("Shader", "createShader", [type]), { type, source: "" }),
    createProgram: () => Object.assign(connection.create("Program", "createProgram", []), { shaders: new Set(), bound: new Map() }),
    getShaderSource: (shader) => shader.source,
    getShaderInfoLog: logOf,
    getProgramInfoLog: logOf,
    getAttachedShaders: (program) => [...program.shaders],
    getActiveAttrib: (program, index) => program.linked?.attributes[index] ?? null,
    getActiveUniform: (program, index) => program.linked?.uniforms[index] ?? null,
    getAttribLocation: (program, name) => program.linked?.places.get(name) ?? -1,
    getShaderPrecisionFormat: (_, type) => ({ ...WEBGL.precisions[type >= GL.LOW_INT ? "int" : "float"] }),

    getShaderParameter: (shader, name) => choose({
      [GL.COMPILE_STATUS]: Boolean(shader.compiled) && !connection.failures.has(shader.id),
      [GL.DELETE_STATUS]: shader.isDeleted,
      [GL.SHADER_TYPE]: shader.type,
    }, name),

    getProgramParameter: ({ id, linked, isDeleted, shaders }, name) => choose({
      [GL.LINK_STATUS]: Boolean(linked) && !connection.failures.has(id),
      [GL.VALIDATE_STATUS]: Boolean(linked) && !connection.failures.has(id),
      [GL.DELETE_STATUS]: isDeleted,
      [GL.ATTACHED_SHADERS]: shaders.size,
      [GL.ACTIVE_ATTRIBUTES]: linked?.attributes.length ?? 0,
      [GL.ACTIVE_UNIFORMS]: linked?.uniforms.length ?? 0,
    }, name),

    /** @type {(program: Program, name: string) => RemoteObject | null} */
    getUniformLocation(program, name) {
      // Whether the array has that element is left to the server.
      const first = `${name.replace(/\[\d+\]$/, "")}[0]`;
      const { uniforms = [], locations = new Map() } = program.linked ?? {};
      if (!uniforms.some((uniform) => uniform.name === name || uniform.name === first)) return null;
      if (!locations.has(name)) locations.set(name, connection.create("UniformLocation", "getUniformLocation", [program, name]));
      return locations.get(name);
    },
  };

  for (const [name, change] of Object.entries(changes)) {
    queries[name] = (...values) => {
      Reflect.apply(change, null, values);
      connection.call(name, values);
    };
  }
  return queries;
}
