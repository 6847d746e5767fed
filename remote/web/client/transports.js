// The two ways to reach a server. Each is fulfilled once the server has welcomed it.
import { Writer } from "./wire.js";

/**
 * @typedef {object} Listener
 * @property {(notice: any) => void} notice
 * @property {(bytes: ArrayBuffer) => void} picture
 * @property {(why: string) => void} fail
 *
 * @typedef {object} Transport
 * @property {string} name
 * @property {(message: Uint8Array<ArrayBuffer>) => void} send
 * @property {() => void} close
 *
 * @typedef {(route: string, client?: string) => string} Locate gives the http address of a route
 */

/** A request holds as many messages as fit in this, and at least one. */
const REQUEST_BYTES = 1 << 20;

/**
 * @param {Locate} locate
 * @param {Listener} listener
 * @returns {Promise<Transport>}
 */
export function openSockets(locate, listener) {
  /** @type {(...place: Parameters<Locate>) => WebSocket} */
  const open = (...place) => Object.assign(new WebSocket(locate(...place).replace("http", "ws")), { binaryType: "arraybuffer" });
  return new Promise((resolve, reject) => {
    const control = open("control");
    control.onclose = reject;
    control.onmessage = ({ data }) => {
      const notice = JSON.parse(data);
      listener.notice(notice);
      if (notice.type !== "welcome") return;
      const pictures = open("pictures", notice.client);
      pictures.onmessage = (event) => listener.picture(event.data);
      control.onclose = () => listener.fail("the connection to the server was lost");
      // If the server has ended this client, the reason is on its way on the other socket.
      pictures.onclose = () => setTimeout(listener.fail, 1000, "the connection for pictures was lost");
      resolve({ name: "websocket", send: (message) => control.send(message), close: () => [control, pictures].forEach((one) => one.close()) });
    };
  });
}

/**
 * @param {Locate} locate
 * @param {Listener} listener
 * @returns {Promise<Transport>}
 */
export async function openPolling(locate, listener) {
  /**
   * @param {string} route
   * @param {RequestInit} [options]
   * @param {string} [client]
   */
  async function request(route, options, client) {
    const response = await fetch(locate(`poll/${route}`, client), options).catch(() => { throw new Error("the server cannot be reached"); });
    if (!response.ok) throw new Error(await response.text() || `the server answered ${response.status}`);
    return response;
  }

  const [welcome] = await (await request("connect", { method: "POST" })).json();
  listener.notice(welcome);
  const closing = new AbortController();

  async function poll() {
    while (!closing.signal.aborted) {
      const response = await request("news", { signal: closing.signal }, welcome.client);
      if (response.headers.get("content-type") === "application/json") (await response.json()).forEach(listener.notice);
      else listener.picture(await response.arrayBuffer());
    }
  }
  poll().catch((error) => listener.fail(error.message));

  /** @type {Uint8Array[]} */
  const waiting = [];
  let sending = Promise.resolve();

  /** Requests could overtake each other, so there is one at a time. */
  async function sendWaiting() {
    const body = new Writer();
    while (waiting.length && (!body.length || body.length + 4 + waiting[0].length <= REQUEST_BYTES)) {
      body.block(/** @type {Uint8Array} */ (waiting.shift()));
    }
    if (body.length) await request("control", { method: "POST", body: body.finish() }, welcome.client);
  }

  return {
    name: "polling",
    send(message) {
      waiting.push(message);
      sending = sending.then(sendWaiting).catch((error) => listener.fail(error.message));
    },
    close: () => closing.abort(),
  };
}
