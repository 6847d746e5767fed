// `getRemoteContext`: a stand-in for a WebGL 1 context, whose calls run on a server. None of them waits.
import { Connection, GL } from "./connection.js";
import { WEBGL } from "./description.js";
import { Framebuffers } from "./framebuffers.js";
import { programMethods } from "./programs.js";
import { pixelsOf, screenOf } from "./screen.js";
import { State } from "./state.js";
import { Kind, RemoteObject, message } from "./wire.js";

/** @typedef {import("./connection.js").Methods} Methods */

/** Only the server knows their answers. */
const UNANSWERED = [
  "readPixels", "getUniform", "getVertexAttrib", "getVertexAttribOffset", "getBufferParameter", "getTexParameter",
  "getRenderbufferParameter", "getFramebufferAttachmentParameter", "restoreContext",
];
/** @param {string} name */
const refuse = (name) => () => { throw new DOMException(`a remote context has no ${name}`, "NotSupportedError"); };
/** @type {Record<string, number>} */
const ANSWERS_WHEN_LOST = { checkFramebufferStatus: GL.FRAMEBUFFER_UNSUPPORTED, getAttribLocation: -1 };
/** These outlive their deletion while they are in use. */
const LINGERING = ["Shader", "Program"];

/**
 * How a method goes to the server, unless it has a way of its own.
 * @param {Connection} connection
 * @param {State} state
 * @param {string} name
 * @returns {Methods[string]}
 */
function forward(connection, state, name) {
  const [, verb, kind] = /^(create|delete|is)(.*)/.exec(name) ?? [];
  if (verb === "create") return () => connection.create(kind, name, []);
  if (verb === "is") return (object) => object instanceof RemoteObject && object.owner === connection && object.kind === kind && !object.isDeleted;
  if (verb === "delete") {
    return (object) => {
      if (!object || object.isDeleted) return;
      connection.call(name, [object]);
      if (object.owner !== connection || object.kind !== kind) return;
      state.effects[name]?.(object);
      object.isDeleted = true;
      if (!LINGERING.includes(kind)) connection.release(object.id);
    };
  }
  const [draws, List] = [/^(clear$|draw)/.test(name), name.endsWith("iv") ? Int32Array : name.endsWith("fv") && Float32Array];
  return (...values) => {
    if (draws && !state.get(GL.FRAMEBUFFER_BINDING)) connection.noteDrawing();
    if (List && !(values[values.length - 1] instanceof List)) values.push(List.from(values.pop()));
    state.effects[name]?.(...values);
    connection.call(name, values);
  };
}

/**
 * @param {Connection} connection
 * @param {State} state
 * @param {string} name
 * @returns {Methods[string]} `texImage2D` or `texSubImage2D`, which send an element as its pixels
 */
function uploader(connection, state, name) {
  return (...values) => {
    if (values.length >= 9) {
      state.effects[name]?.(...values);
      return connection.call(name, values);
    }
    const source = values.pop();
    const pixels = pixelsOf(source);
    if (!pixels) return void connection.errors.add(GL.INVALID_VALUE);
    state.effects[name]?.(...values.slice(0, 3), pixels.width, pixels.height, 0, ...values.slice(3));
    // These two do not apply to an ImageBitmap, which got its form when it was made.
    const suspended = [GL.UNPACK_FLIP_Y_WEBGL, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL].filter((flag) => source instanceof ImageBitmap && state.get(flag));
    for (const flag of suspended) connection.call("pixelStorei", [flag, false]);
    connection.call(name, [...values, pixels]);
    for (const flag of suspended) connection.call("pixelStorei", [flag, true]);
  };
}

/**
 * @param {Connection} connection
 * @param {HTMLCanvasElement | HTMLImageElement} canvas
 * @returns {object}
 */
function createContext(connection, canvas) {
  const [state, extensions] = [new State(connection.screen.size(), connection.attributes), new Map()];
  const framebuffers = new Framebuffers(state);
  Object.assign(state.effects, framebuffers.effects);

  /** @type {Methods} */
  const own = {
    ...programMethods(connection, extensions),
    texImage2D: uploader(connection, state, "texImage2D"),
    texSubImage2D: uploader(connection, state, "texSubImage2D"),
    getContextAttributes: () => ({ ...connection.attributes }),
    getSupportedExtensions: () => Object.keys(WEBGL.extensions),
    isEnabled: (name) => state.get(name) === true,
    loseContext: () => connection.lose(),

    checkFramebufferStatus(target) {
      if (target === GL.FRAMEBUFFER) return framebuffers.status();
      connection.errors.add(GL.INVALID_ENUM);
      return 0;
    },

    getParameter(name) {
      if (!(name in WEBGL.parameters)) connection.errors.add(GL.INVALID_ENUM);
      return state.get(name) ?? null;
    },

    getExtension(wanted) {
      const name = Object.keys(WEBGL.extensions).find((known) => known.toLowerCase() === wanted.toLowerCase());
      if (name && !extensions.has(name)) {
        connection.call("getExtension", [name]);
        extensions.set(name, objectWith(WEBGL.extensions[name]));
      }
      return extensions.get(name) ?? null;
    },
  };

  /** @param {{ constants: object, methods: string[] }} members */
  function objectWith({ constants, methods }) {
    const object = Object.create(constants);
    for (const name of methods) {
      const method = own[name] ?? forward(connection, state, name);
      const whenLost = ANSWERS_WHEN_LOST[name] ?? (name.startsWith("is") ? false : null);
      object[name] = UNANSWERED.includes(name) ? refuse(name) : (/** @type {unknown[]} */ ...values) => (connection.isLost ? whenLost : method(...values));
    }
    return object;
  }

  const gl = Object.assign(objectWith(WEBGL), {
    canvas,
    isContextLost: () => connection.isLost,
    getError() {
      const [code = GL.NO_ERROR] = connection.errors;
      connection.errors.delete(code);
      return code;
    },
    /** @param {string} text which the others in the room get as a `remotemessage` */
    share(text) {
      if (typeof connection.room !== "string") throw new DOMException("this context was given no room", "InvalidStateError");
      connection.send(message(Kind.SHARE).text(String(text)).finish());
    },
    /** @param {FrameRequestCallback} callback */
    requestAnimationFrame: (callback) => connection.animate(callback),
  });
  return Object.defineProperties(gl, {
    drawingBufferWidth: { get: () => connection.screen.size()[0] },
    drawingBufferHeight: { get: () => connection.screen.size()[1] },
  });
}

/** @type {WeakMap<Element, { connection: Connection, gl: object }>} */
const contexts = new WeakMap();

/**
 * Gives the same context each time, or a new one once that is lost.
 * @this {HTMLCanvasElement | HTMLImageElement}
 * @param {import("./connection.js").RemoteOptions | string} [options] or a kind of context, as for `getContext`
 * @returns {object | null} null if the canvas has a context of its own
 */
function getRemoteContext(options = {}) {
  if (options === "webgl") return getRemoteContext.call(this);
  if (typeof options === "string" || (options.version ?? 1) !== 1) {
    throw new DOMException("the render server has only WebGL 1", "NotSupportedError");
  }
  const [known, screen] = [contexts.get(this), screenOf(this)];
  if (known && !known.connection.isLost) return known.gl;
  if (screen.isTaken) return null;
  const connection = new Connection(screen, options);
  const gl = createContext(connection, this);
  contexts.set(this, { connection, gl });
  return gl;
}

for (const { prototype } of [HTMLCanvasElement, HTMLImageElement]) Object.assign(prototype, { getRemoteContext });
