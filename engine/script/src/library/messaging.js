// Channels and cloning: https://html.spec.whatwg.org/#channel-messaging
// DEVIATION: a transferred port or `ImageBitmap` is the same object on both sides.
"use strict";

(/** @param {Host} host */ (host) => {
  const UNCLONABLE = [EventTarget, Event, Promise, WeakMap, WeakSet, WeakRef, URL];

  /**
   * @param {any} value
   * @param {Map<object, any>} copies
   * @returns {any}
   */
  function clone(value, copies) {
    if (copies.has(value)) return copies.get(value);
    if (typeof value === "function" || typeof value === "symbol" || UNCLONABLE.some((kind) => value instanceof kind)) {
      throw new DOMException(`a ${typeof value} like that cannot be cloned`, "DataCloneError");
    }
    if (typeof value !== "object" || value === null || value instanceof Blob || value instanceof ImageBitmap) return value;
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

  /**
   * Copies `message`, and then takes the buffers among `transfer` from the sender.
   * @param {unknown} message
   * @param {Iterable<object>} [transfer]
   * @returns {{ data: unknown, ports: MessagePort[] }}
   */
  function pack(message, transfer = []) {
    const moved = [...transfer];
    const isMovable = (/** @type {object} */ item) =>
      item instanceof ArrayBuffer ? !item.detached : item instanceof MessagePort || item instanceof ImageBitmap || item instanceof OffscreenCanvas;
    if (!moved.every(isMovable) || new Set(moved).size < moved.length) {
      throw new DOMException("that cannot be transferred, or not twice", "DataCloneError");
    }
    const data = clone(message, new Map(moved.filter((item) => !(item instanceof ArrayBuffer)).map((item) => [item, item])));
    for (const item of moved) if (item instanceof ArrayBuffer) item.transfer(0);
    return { data, ports: moved.filter((item) => item instanceof MessagePort) };
  }

  /** @type {(value: unknown, options?: { transfer?: object[] }) => unknown} */
  const structuredClone = (value, options) => pack(value, options?.transfer).data;

  /** @type {WeakMap<MessagePort, MessagePort>} */
  const partners = new WeakMap();

  class MessagePort extends EventTarget {
    /** @type {object[] | null} The messages that wait until it is started. */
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

    /**
     * @param {unknown} message
     * @param {object[] | { transfer?: object[] }} [options]
     */
    postMessage(message, options) {
      const [parcel, partner] = [pack(message, Array.isArray(options) ? options : options?.transfer), partners.get(this)];
      if (partner) partner.#receive(parcel);
    }

    start() {
      const waiting = this.#waiting ?? [];
      this.#waiting = null;
      waiting.forEach((parcel) => this.#receive(parcel));
    }

    close() {
      partners.delete(partners.get(this) ?? this);
      partners.delete(this);
    }

    /** @param {object} parcel what `pack` gave */
    #receive(parcel) {
      if (this.#waiting) this.#waiting.push(parcel);
      else host.queueTask(() => this.dispatchEvent(new MessageEvent("message", parcel)));
    }
  }

  class MessageChannel {
    port1 = new MessagePort();
    port2 = new MessagePort();

    constructor() {
      partners.set(this.port1, this.port2).set(this.port2, this.port1);
    }
  }

  return { MessageChannel, MessagePort, pack, structuredClone };
});
