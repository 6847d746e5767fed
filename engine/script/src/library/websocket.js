// https://websockets.spec.whatwg.org/
// DEVIATION: there is no wss:, subprotocol or extension, and `bufferedAmount` is always 0.
"use strict";

(/** @param {Host} host */ (host) => {
  const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  const [NORMAL, ABNORMAL] = [1000, 1006];
  const sockets = host.sockets();

  class CloseEvent extends Event {
    /**
     * @param {string} type
     * @param {CloseEventInit} [options]
     */
    constructor(type, options = {}) {
      super(type, options);
      Object.assign(this, { code: options.code ?? 0, reason: options.reason ?? "", wasClean: Boolean(options.wasClean) });
    }
  }

  class WebSocket extends EventTarget {
    readyState = STATES.CONNECTING;
    binaryType = "blob";
    bufferedAmount = 0;
    protocol = "";
    extensions = "";
    #id;
    /** @type {Promise<unknown> | undefined} What follows a blob has to wait until that has been read. */
    #sending;

    /** @param {string | URL} url */
    constructor(url) {
      super();
      this.url = (URL.parse(url, location.href)?.href ?? "").replace(/^http/, "ws");
      if (!/^wss?:[^#]*$/.test(this.url)) throw new DOMException(`${url} is no address for a WebSocket`, "SyntaxError");
      for (const type of ["open", "message", "error", "close"]) {
        Reflect.set(this, `on${type}`, null);
        this.addEventListener(type, (event) => Object(this)[`on${type}`]?.call(this, event));
      }
      this.#id = sockets.open(this.url, (type, data, code) => this.#hear(type, data, code));
    }

    /** @param {string | Blob | BufferSource} data */
    send(data) {
      if (this.readyState === STATES.CONNECTING) throw new DOMException("the socket is still connecting", "InvalidStateError");
      if (this.readyState !== STATES.OPEN) return;
      if (!(data instanceof Blob) && !this.#sending) return sockets.send(this.#id, data);
      const copy = data instanceof Blob ? data.arrayBuffer() : structuredClone(data);
      this.#sending = Promise.all([copy, this.#sending]).then(([bytes]) => sockets.send(this.#id, bytes));
    }

    close(code = NORMAL, reason = "") {
      if (code !== NORMAL && !(code >= 3000 && code <= 4999)) throw new DOMException(`a page cannot close with ${code}`, "InvalidAccessError");
      if (this.readyState > STATES.OPEN) return;
      this.readyState = STATES.CLOSING;
      Promise.resolve(this.#sending).then(() => sockets.close(this.#id, code, reason));
    }

    /**
     * @param {string} type
     * @param {any} data
     * @param {number} [code]
     */
    #hear(type, data, code = ABNORMAL) {
      if (type === "close" || type === "error") {
        this.readyState = STATES.CLOSED;
        if (type === "error") this.dispatchEvent(new Event("error"));
        this.dispatchEvent(new CloseEvent("close", { code, reason: data, wasClean: type === "close" }));
      } else if (this.readyState === STATES.CONNECTING) {
        this.readyState = STATES.OPEN;
        this.dispatchEvent(new Event("open"));
      } else if (this.readyState === STATES.OPEN) {
        const isBlob = typeof data !== "string" && this.binaryType === "blob";
        this.dispatchEvent(new MessageEvent("message", { data: isBlob ? new Blob([data]) : data, origin: new URL(this.url).origin }));
      }
    }
  }
  for (const holder of [WebSocket, WebSocket.prototype]) Object.assign(holder, STATES);

  return { CloseEvent, WebSocket };
});
