// One context's dealings with its server: it batches the calls of a task, and hears what comes back.
import { WEBGL } from "./description.js";
import { openPolling, openSockets } from "./transports.js";
import { Batch, Kind, RemoteObject, message, readPicture } from "./wire.js";

/**
 * @typedef {WebGLContextAttributes & { url?: string, token?: string, room?: string, transport?: string, version?: number }} RemoteOptions
 * @typedef {ReturnType<typeof import("./screen.js").screenOf>} Screen
 * @typedef {Record<string, (...values: any[]) => unknown>} Methods
 */

export const GL = WEBGL.constants;
/** In the order of their bits in a hello, each with its default. */
const ATTRIBUTES = { alpha: true, antialias: true, depth: true, premultipliedAlpha: true, preserveDrawingBuffer: false, stencil: false };

const SCRIPT_URL = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src || location.href;
/** A batch that has grown to this goes before its task ends. */
const BATCH_BYTES = 1 << 19;
/** What the server counts with. */
const HEARTBEAT_MS = 5000;
const MAX_MISSED_HEARTBEATS = 3;
/** In frames. */
const FAR_BEHIND = 300;

export class Connection {
  isLost = false;
  /** @type {Set<number>} For `getError`. */
  errors = new Set();
  /** @type {Map<number, string>} The logs of the shaders and programs that have failed, by id. */
  failures = new Map();

  /** @type {import("./transports.js").Transport | undefined} */
  #transport;
  /** @type {Uint8Array<ArrayBuffer>[]} What waits for the connection to open. */
  #unsent = [];
  #maxMessageBytes = Infinity;
  #batch = new Batch();
  #size;
  #sizeWatch;
  #isFlushDue = false;
  #hasDrawn = false;
  /** @type {Map<number, number>} When each frame that has no picture yet was sent. */
  #sentAt = new Map();
  #lastFrame = 0;
  #lastShown = 0;
  #lastId = 0;
  #missedHeartbeats = 0;
  /** @type {FrameRequestCallback[]} What waits for the server to catch up. */
  #animations = [];
  /** A page that has been left may be kept for the back button, with its sockets open. */
  #leave = () => this.lose("the page was left");
  #tasks = new MessageChannel();
  #watchdog = setInterval(() => ++this.#missedHeartbeats > MAX_MISSED_HEARTBEATS && this.lose("the server has gone silent"), HEARTBEAT_MS);
  #collected = globalThis.FinalizationRegistry && new FinalizationRegistry((/** @type {number} */ id) => this.release(id));

  /**
   * @param {Screen} screen
   * @param {RemoteOptions} options
   */
  constructor(screen, options) {
    this.screen = screen;
    this.room = options.room;
    this.#size = screen.size();
    this.#sizeWatch = screen.watchSize((hasChanged) => this.#resize(hasChanged));
    this.attributes = Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, usual]) => [name, Boolean(Reflect.get(options, name) ?? usual)]));
    const bits = Object.values(this.attributes).reduce((all, isOn, bit) => all | (Number(isOn) << bit), 0);
    this.send(message(Kind.HELLO).byte(bits).raw(screen.background()).finish());
    this.#tasks.port1.onmessage = () => this.#endTask();
    addEventListener("pagehide", this.#leave);
    this.#open(options).catch((error) => this.lose(error.message));
  }

  /** @param {RemoteOptions} options */
  async #open({ url = new URL(".", SCRIPT_URL).href, token, room, transport }) {
    // A load balancer keeps all requests with the same route on one server.
    const [base, route] = [new URL(url.replace(/^ws/i, "http").replace(/\/?$/, "/"), location.href), room ?? String(Math.random())];
    /** @type {import("./transports.js").Locate} */
    const locate = (path, client) => {
      const query = Object.entries({ route, room, token, client }).filter(([, value]) => value !== undefined && value !== null);
      return `${new URL(path, base)}?${new URLSearchParams(/** @type {string[][]} */ (query))}`;
    };
    /** @type {import("./transports.js").Listener} */
    const listener = {
      notice: (notice) => this.#hear(notice),
      picture: (bytes) => this.#show(bytes).catch((error) => this.lose(`a picture cannot be shown: ${error.message}`)),
      fail: (why) => this.lose(why),
    };
    // Script cannot see why a WebSocket was refused, so polling also serves to find that out.
    const sockets = transport === "polling" ? undefined : await openSockets(locate, listener).catch(() => undefined);
    this.#transport = sockets ?? await openPolling(locate, listener);
    if (this.isLost) return this.#transport.close();
    for (const waiting of this.#unsent.splice(0)) this.send(waiting);
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  send(bytes) {
    if (this.isLost) return;
    if (bytes.length > this.#maxMessageBytes) this.lose(`a message of ${bytes.length} bytes is over the server's quota of ${this.#maxMessageBytes}`);
    else if (this.#transport) this.#transport.send(bytes);
    else this.#unsent.push(bytes);
  }

  /**
   * @param {string} method
   * @param {unknown[]} values
   * @param {number} [result]
   */
  call(method, values, result = 0) {
    if (values.some((value) => value instanceof RemoteObject && value.owner !== this)) return void this.errors.add(GL.INVALID_OPERATION);
    if (this.#batch.calls.length > BATCH_BYTES) this.#flush(0);
    this.#batch.add(method, values, result);
    this.#flushLater();
  }

  #flushLater() {
    if (!this.#isFlushDue) this.#tasks.port2.postMessage(null);
    this.#isFlushDue = true;
  }

  /**
   * Calls a method that makes something, which the server keeps until script has dropped it.
   * @param {string} kind
   * @param {string} method
   * @param {unknown[]} values
   */
  create(kind, method, values) {
    const object = new RemoteObject(kind, ++this.#lastId, this);
    this.call(method, values, object.id);
    this.#collected?.register(object, object.id);
    return object;
  }

  /** @param {number} id */
  release(id) {
    this.failures.delete(id);
    if (!this.isLost) this.call("release", [new RemoteObject("", id, this)]);
  }

  /** Call it before drawing on the canvas. That makes this task a frame. */
  noteDrawing() {
    this.#sizeWatch.check();
    this.#hasDrawn = true;
  }

  /** @param {boolean} hasChanged */
  #resize(hasChanged) {
    // That has wiped the element, and the next picture is a while away.
    this.screen.show();
    if (!hasChanged) return;
    this.#flush(0);
    // The server clears its buffer when the size changes, which it must even if that is now back where it was.
    this.#size = [0, 0];
    this.#flush(0);
    this.#size = this.screen.size();
    this.#hasDrawn ||= this.#lastFrame > 0;
    this.#flushLater();
  }

  /** @param {FrameRequestCallback} callback for the first animation frame after the server has caught up */
  animate(callback) {
    if (this.#hasDrawn || this.#lastShown < this.#lastFrame) this.#animations.push(callback);
    else requestAnimationFrame(callback);
  }

  #endTask() {
    const frame = this.#hasDrawn ? ++this.#lastFrame : 0;
    if (frame) this.#sentAt.set(frame, performance.now());
    if (frame - this.#lastShown === FAR_BEHIND) console.warn("WebGL: the server is far behind; pace the page with gl.requestAnimationFrame");
    this.#isFlushDue = this.#hasDrawn = false;
    this.#flush(frame);
  }

  /** @param {number} frame */
  #flush(frame) {
    this.send(this.#batch.finish(frame, this.#size));
    this.#batch = new Batch();
  }

  /** @param {any} notice */
  #hear(notice) {
    this.#missedHeartbeats = 0;
    if (notice.type === "welcome") this.#maxMessageBytes = notice.maxMessageBytes;
    if (notice.type === "heartbeat") this.send(message(Kind.HEARTBEAT).finish());
    if (notice.type === "warning") console.warn(notice.text);
    if (notice.type === "shared") this.screen.fire(new CustomEvent("remotemessage", { detail: notice.text }));
    if (notice.type === "closed") this.lose(`the server has ended this context: ${notice.reason}`);
    if (notice.type !== "report") return;
    for (const code of notice.errors) this.errors.add(code);
    for (const [id, log] of Object.entries(notice.verdicts)) {
      this.failures.delete(Number(id));
      if (log === null) continue;
      this.failures.set(Number(id), log);
      console.warn(`WebGL: a shader or a program has failed on the server: ${log}`);
    }
  }

  /** @param {ArrayBuffer} bytes */
  async #show(bytes) {
    const [arrived, { quality, frame, file, times }] = [performance.now(), readPicture(bytes)];
    if (this.isLost) return;
    await this.screen.show(file);
    this.send(message(Kind.SHOWN).finish());
    const [shown, sent] = [performance.now(), this.#sentAt.get(frame) ?? arrived];
    for (const earlier of this.#sentAt.keys()) if (earlier < frame) this.#sentAt.delete(earlier);
    // The two clocks differ, so the time on the way, there and back, is what the server's leaves.
    const send = Math.max(0, Object.values(times).reduce((rest, time) => rest - time, arrived - sent));
    const detail = {
      lossless: quality === 0, frame, quality, bytes: bytes.byteLength, transport: this.#transport?.name,
      latency: shown - sent, times: { ...times, send, decode: shown - arrived },
    };
    this.#lastShown = frame;
    for (const callback of this.#animations.splice(0)) this.animate(callback);
    this.screen.fire(new CustomEvent("remoteframe", { detail }));
  }

  /** @param {string} [why] unless the page has asked for it */
  lose(why = "") {
    if (this.isLost) return;
    this.send(message(Kind.GOODBYE).finish());
    [this.isLost, this.errors, this.#unsent] = [true, new Set([GL.CONTEXT_LOST_WEBGL]), []];
    this.#transport?.close();
    this.#tasks.port1.close();
    this.#sizeWatch.stop();
    clearInterval(this.#watchdog);
    removeEventListener("pagehide", this.#leave);
    if (why) console.warn(`WebGL: the remote context is lost: ${why}`);
    setTimeout(() => this.screen.fire(Object.assign(new Event("webglcontextlost", { cancelable: true }), { statusMessage: why })));
  }
}
