// Channels and cloning: https://html.spec.whatwg.org/#channel-messaging
// DEVIATION: nothing is transferred.
"use strict";

(/** @param {Host} host */ (host) => {
  /**
   * @param {any} value
   * @param {Map<object, any>} copies
   * @returns {any}
   */
  function clone(value, copies) {
    if (typeof value === "function" || typeof value === "symbol" || value instanceof EventTarget) {
      throw new DOMException(`a ${typeof value} like that cannot be cloned`, "DataCloneError");
    }
    if (typeof value !== "object" || value === null || value instanceof Blob || value instanceof ImageBitmap) return value;
    if (copies.has(value)) return copies.get(value);
    const [copy, isComplete] = startCopy(value, copies);
    copies.set(value, copy);
    if (value instanceof Map) value.forEach((item, key) => copy.set(clone(key, copies), clone(item, copies)));
    else if (value instanceof Set) value.forEach((item) => copy.add(clone(item, copies)));
    else if (!isComplete) {
      for (const [key, item] of Object.entries(value)) {
        Object.defineProperty(copy, key, { value: clone(item, copies), writable: true, enumerable: true, configurable: true });
      }
    }
    return copy;
  }

  /**
   * @param {any} value
   * @param {Map<object, any>} copies
   * @returns {[any, boolean]} the copy, and whether it is complete
   */
  function startCopy(value, copies) {
    const { constructor: Kind } = value;
    if (value instanceof ArrayBuffer) return [value.slice(0), true];
    if (ArrayBuffer.isView(value)) {
      return [new Kind(clone(value.buffer, copies), value.byteOffset, Reflect.get(value, "length") ?? value.byteLength), true];
    }
    if (value instanceof ImageData) return [new ImageData(clone(value.data, copies), value.width), true];
    if (value instanceof DOMException) return [new DOMException(value.message, value.name), true];
    if (value instanceof Error) {
      const Standard = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].find(({ name }) => name === value.name);
      return [new (Standard ?? Error)(value.message), true];
    }
    if (value instanceof DOMRect) return [new DOMRect(value.x, value.y, value.width, value.height), true];
    if (Kind?.fromMatrix || Kind?.fromPoint) return [Kind.fromMatrix?.(value) ?? Kind.fromPoint(value), true];
    if (value instanceof Map || value instanceof Set) return [value instanceof Map ? new Map() : new Set(), false];
    if ([Date, RegExp, Number, String, Boolean].includes(Kind)) return [new Kind(value.valueOf()), true];
    return [Array.isArray(value) ? new Array(value.length) : {}, false];
  }

  /** @param {unknown} value */
  const structuredClone = (value) => clone(value, new Map());

  /** @type {WeakMap<MessagePort, MessagePort>} */
  const partners = new WeakMap();

  class MessagePort extends EventTarget {
    /** @type {unknown[] | null} The messages that wait until it is started. */
    #waiting = [];
    /** @type {((event: Event) => void) | null} */
    #handler = null;

    constructor() {
      super();
      this.addEventListener("message", (event) => this.#handler?.(event));
    }

    get onmessage() { return this.#handler; }
    set onmessage(handler) {
      this.#handler = handler;
      this.start();
    }

    /** @param {unknown} message */
    postMessage(message) {
      const [data, partner] = [structuredClone(message), partners.get(this)];
      if (partner) partner.#receive(data);
    }

    start() {
      const waiting = this.#waiting ?? [];
      this.#waiting = null;
      waiting.forEach((data) => this.#receive(data));
    }

    close() {
      partners.delete(partners.get(this) ?? this);
      partners.delete(this);
    }

    /** @param {unknown} data */
    #receive(data) {
      if (this.#waiting) this.#waiting.push(data);
      else host.queueTask(() => this.dispatchEvent(new MessageEvent("message", { data })));
    }
  }

  class MessageChannel {
    port1 = new MessagePort();
    port2 = new MessagePort();

    constructor() {
      partners.set(this.port1, this.port2).set(this.port2, this.port1);
    }
  }

  return { MessageChannel, MessagePort, structuredClone };
});
