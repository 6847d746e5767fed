// What is attached to each framebuffer, kept up by watching the calls go by, so that its status needs no round trip.
// The rules are those of the server's `webgl/framebuffer.rs`.
import { GL } from "./connection.js";
import { RemoteObject } from "./wire.js";

/** @typedef {{ width: number, height: number, format: number, type?: number }} Storage */
/** @typedef {{ object: RemoteObject, target: number }} Attachment `target` is `RENDERBUFFER`, `TEXTURE_2D` or a face of a cube */

const CUBE_FACES = Array.from({ length: 6 }, (_, face) => GL.TEXTURE_CUBE_MAP_POSITIVE_X + face);

/** The formats that can be drawn into at each attachment point. */
const DRAWABLE = new Map([
  [GL.COLOR_ATTACHMENT0, [GL.RGB, GL.RGBA, GL.RGBA4, GL.RGB565, GL.RGB5_A1]],
  [GL.DEPTH_ATTACHMENT, [GL.DEPTH_COMPONENT16]],
  [GL.STENCIL_ATTACHMENT, [GL.STENCIL_INDEX8]],
  [GL.DEPTH_STENCIL_ATTACHMENT, [GL.DEPTH_STENCIL]],
]);
const TEXTURE_FORMATS = [GL.ALPHA, GL.LUMINANCE, GL.LUMINANCE_ALPHA, GL.RGB, GL.RGBA];
const RENDERBUFFER_FORMATS = [...DRAWABLE.values()].flat().filter((format) => !TEXTURE_FORMATS.includes(format));
/** The one format that each packed type has. */
const PACKED_FORMATS = new Map([[GL.UNSIGNED_SHORT_5_6_5, GL.RGB], [GL.UNSIGNED_SHORT_4_4_4_4, GL.RGBA], [GL.UNSIGNED_SHORT_5_5_5_1, GL.RGBA]]);

export class Framebuffers {
  #state;
  /** @type {WeakMap<RemoteObject, Map<number, Storage>>} Of each renderbuffer and texture, by target. */
  #storage = new WeakMap();
  /** @type {WeakMap<RemoteObject, Map<number, Attachment>>} Of each framebuffer, by attachment point. */
  #attachments = new WeakMap();

  /** @type {Record<string, (...values: any[]) => void>} What each method does to it, unless the server will refuse the call. */
  effects = {
    texImage2D: (target, level, internalFormat, width, height, border, format, type) => {
      const isKnown = TEXTURE_FORMATS.includes(format) && (type === GL.UNSIGNED_BYTE || PACKED_FORMATS.get(type) === format);
      if (level !== 0 || border !== 0 || internalFormat !== format || !isKnown) return;
      if (target === GL.TEXTURE_2D) this.#store(GL.TEXTURE_BINDING_2D, GL.MAX_TEXTURE_SIZE, target, { width, height, format, type });
      if (CUBE_FACES.includes(target) && width === height) this.#store(GL.TEXTURE_BINDING_CUBE_MAP, GL.MAX_CUBE_MAP_TEXTURE_SIZE, target, { width, height, format, type });
    },
    copyTexImage2D: (target, level, format, _x, _y, width, height, border) =>
      this.effects.texImage2D(target, level, format, width, height, border, format, GL.UNSIGNED_BYTE),
    renderbufferStorage: (target, format, width, height) => {
      if (RENDERBUFFER_FORMATS.includes(format)) this.#store(GL.RENDERBUFFER_BINDING, GL.MAX_RENDERBUFFER_SIZE, target, { width, height, format });
    },
    framebufferTexture2D: (_, point, target, object, level) => level === 0 && this.#attach(point, object, target),
    framebufferRenderbuffer: (_, point, target, object) => this.#attach(point, object, target),
    deleteTexture: (object) => this.#detach(object),
    deleteRenderbuffer: (object) => this.#detach(object),
  };

  /** @param {import("./state.js").State} state */
  constructor(state) {
    this.#state = state;
  }

  /**
   * @param {number} binding the parameter that tells which object gets the storage
   * @param {number} limit the parameter that tells its longest side
   * @param {number} target
   * @param {Storage} storage
   */
  #store(binding, limit, target, storage) {
    const [object, width, height] = [this.#state.get(binding), storage.width | 0, storage.height | 0];
    if (!object || Math.min(width, height) < 0 || Math.max(width, height) > this.#state.get(limit)) return;
    this.#storage.set(object, (this.#storage.get(object) ?? new Map()).set(target, { ...storage, width, height }));
  }

  /** @returns {Map<number, Attachment> | undefined} those of the bound framebuffer */
  #bound() {
    const framebuffer = this.#state.get(GL.FRAMEBUFFER_BINDING);
    if (framebuffer && !this.#attachments.has(framebuffer)) this.#attachments.set(framebuffer, new Map());
    return this.#attachments.get(framebuffer);
  }

  /**
   * @param {number} point
   * @param {unknown} object
   * @param {number} target
   */
  #attach(point, object, target) {
    if (!(object instanceof RemoteObject)) this.#bound()?.delete(point);
    else if (DRAWABLE.has(point) && !object.isDeleted) this.#bound()?.set(point, { object, target });
  }

  /** @param {RemoteObject} deleted which leaves the bound framebuffer. Others keep it. */
  #detach(deleted) {
    this.#bound()?.forEach(({ object }, point, all) => object === deleted && all.delete(point));
  }

  /**
   * @param {number} point
   * @param {Attachment} attachment
   * @returns {string | null} its size, or null if it cannot be drawn into there
   */
  #drawableSize(point, { object, target }) {
    const images = this.#storage.get(object);
    const image = images?.get(target);
    if (!image?.width || !image.height || !DRAWABLE.get(point)?.includes(image.format)) return null;
    const isLikeIt = (/** @type {number} */ face) => JSON.stringify(images?.get(face)) === JSON.stringify(image);
    return !CUBE_FACES.includes(target) || CUBE_FACES.every(isLikeIt) ? `${image.width}x${image.height}` : null;
  }

  /** @returns {number} the answer of `checkFramebufferStatus` */
  status() {
    const attachments = this.#bound();
    if (!attachments) return GL.FRAMEBUFFER_COMPLETE;
    const sizes = new Set([...attachments].map(([point, attachment]) => this.#drawableSize(point, attachment)));
    if (sizes.has(null)) return GL.FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
    if (sizes.size === 0) return GL.FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
    if (sizes.size > 1) return GL.FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
    // There has to be colour, and at most one buffer for depth and stencil.
    return attachments.has(GL.COLOR_ATTACHMENT0) && attachments.size <= 2 ? GL.FRAMEBUFFER_COMPLETE : GL.FRAMEBUFFER_UNSUPPORTED;
  }
}
