// Writes messages and reads pictures, in the format of docs/remote-format.md.

const VERSION = 1;
export const Kind = { HELLO: 0, CALLS: 1, SHOWN: 2, SHARE: 3, HEARTBEAT: 4, GOODBYE: 5 };
const Tag = { NULL: 0, FALSE: 1, TRUE: 2, NUMBER: 3, OBJECT: 4, TEXT: 5, UINT8: 6, UINT16: 7, INT32: 8, FLOAT32: 9, IMAGE: 10 };
const PICTURE_HEAD_BYTES = 22;

/** Stands for something on the server. The client picks its id, so making one needs no answer. */
export class RemoteObject {
  isDeleted = false;

  /**
   * @param {string} kind such as `Buffer`
   * @param {number} id
   * @param {object | null} owner the connection on which that id means something
   */
  constructor(kind, id, owner) {
    this.kind = kind;
    this.id = id;
    this.owner = owner;
  }
}

export class Writer {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  length = 0;

  /**
   * @param {number} count
   * @returns {number} where so many new bytes begin
   */
  #grow(count) {
    if (this.length + count > this.#bytes.length) {
      const larger = new Uint8Array(2 * this.length + count);
      larger.set(this.#bytes.subarray(0, this.length));
      [this.#bytes, this.#view] = [larger, new DataView(larger.buffer)];
    }
    return (this.length += count) - count;
  }

  /** @param {number} value */
  byte(value) {
    const at = this.#grow(1);
    this.#bytes[at] = value;
    return this;
  }

  /** @param {number} value */
  word(value) {
    const at = this.#grow(4);
    this.#view.setUint32(at, value, true);
    return this;
  }

  /** @param {Uint8Array} bytes */
  raw(bytes) {
    const at = this.#grow(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** @param {ArrayBufferView} view */
  block({ buffer, byteOffset, byteLength }) {
    return this.word(byteLength).raw(new Uint8Array(buffer, byteOffset, byteLength));
  }

  /** @param {string} text */
  text(text) {
    return this.block(new TextEncoder().encode(text));
  }

  /** @param {unknown} value */
  argument(value) {
    if (typeof value === "number") {
      const at = this.byte(Tag.NUMBER).#grow(8);
      this.#view.setFloat64(at, value, true);
      return this;
    }
    if (value === null || value === undefined) return this.byte(Tag.NULL);
    if (typeof value === "boolean") return this.byte(value ? Tag.TRUE : Tag.FALSE);
    if (value instanceof RemoteObject) return this.byte(Tag.OBJECT).word(value.id);
    if (value instanceof Float32Array) return this.byte(Tag.FLOAT32).block(value);
    if (value instanceof Int32Array) return this.byte(Tag.INT32).block(value);
    if (value instanceof Uint16Array) return this.byte(Tag.UINT16).block(value);
    if (ArrayBuffer.isView(value)) return this.byte(Tag.UINT8).block(value);
    if (value instanceof ArrayBuffer) return this.byte(Tag.UINT8).block(new Uint8Array(value));
    if (value instanceof ImageData) return this.byte(Tag.IMAGE).word(value.width).word(value.height).block(value.data);
    return this.byte(Tag.TEXT).text(String(value));
  }

  finish() {
    return this.#bytes.subarray(0, this.length);
  }
}

/** @param {number} kind */
export const message = (kind) => new Writer().byte(VERSION).byte(kind);

/** Calls, with the list of the methods that they use. */
export class Batch {
  /** @type {string[]} */
  methods = [];
  calls = new Writer();

  /**
   * @param {string} method
   * @param {unknown[]} values
   * @param {number} result the id for what it returns, or 0
   */
  add(method, values, result) {
    if (!this.methods.includes(method)) this.methods.push(method);
    this.calls.byte(this.methods.indexOf(method)).word(result).byte(values.length);
    for (const value of values) this.calls.argument(value);
  }

  /**
   * @param {number} frame the number of the one that it completes, or 0
   * @param {number[]} size the canvas's
   */
  finish(frame, [width, height]) {
    const head = message(Kind.CALLS).word(frame).word(width).word(height).byte(this.methods.length);
    for (const method of this.methods) head.text(method);
    return head.raw(this.calls.finish()).finish();
  }
}

/** @param {ArrayBuffer} bytes */
export function readPicture(bytes) {
  const view = new DataView(bytes);
  if (view.getUint8(0) !== VERSION) throw new Error("the server speaks another version of the wire format");
  const [quality, frame] = [view.getUint8(1), view.getUint32(2, true)];
  const [wait, render, readback, encode] = [6, 10, 14, 18].map((at) => view.getUint32(at, true) / 1000);
  const file = new Blob([new Uint8Array(bytes, PICTURE_HEAD_BYTES)], { type: quality ? "image/jpeg" : "image/png" });
  return { quality, frame, file, times: { wait, render, readback, encode } };
}
