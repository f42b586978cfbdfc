// On an exported page, the server is in a web worker. These are its fetch and its WebSocket.

import { byId, element } from "../dom.js";

/** The address of an exported page's scene. A page that a server serves has none. */
export const sceneFile = document.querySelector("meta[name=worldsim-scene]")?.getAttribute("content") ?? "";

export const isExported = sceneFile !== "";

/**
 * Replaces the picture with the reason that there is none.
 * @param {string} reason
 */
export function giveUp(reason) {
  byId("panes").replaceChildren(element("p", { className: "notice", role: "alert" }, reason));
}

const worker = isExported ? new Worker(new URL("worker.js", import.meta.url)) : null;
if (worker) {
  const stop = (/** @type {string} */ why) => giveUp(`The simulation cannot run: ${why}. Reload to try again.`);
  worker.onmessage = ({ data }) => stop(data);
  worker.onerror = ({ message }) => stop(message ?? "page/worker.js did not load");
}

/** @type {(method: string, path: string, body?: string) => MessagePort} internal/page/worker says what passes over it */
function ask(method, path, body = "") {
  const { port1, port2 } = new MessageChannel();
  worker?.postMessage({ method, path, body }, [port2]);
  return port1;
}

/** @type {(path: string, request: {method: string, body?: string}) => Promise<Response>} */
export const fetchFromKernel = (path, { method, body }) =>
  new Promise((resolve) => {
    const port = ask(method, path, body);
    port.onmessage = ({ data }) => {
      port.close();
      resolve(new Response(data.body, { status: data.status }));
    };
  });

/** As much of a WebSocket as a Stream uses. It is open from the start. */
export class KernelSocket {
  /** @type {number} */
  readyState = WebSocket.OPEN;
  binaryType = "arraybuffer";
  /** @type {((event: MessageEvent) => void) | null} */
  onmessage = null;
  /** @type {(() => void) | null} */
  onclose = null;
  /** @type {(() => void) | null} */
  onopen = null;
  #port;

  /** @param {string} path */
  constructor(path) {
    this.#port = ask("GET", path);
    this.#port.onmessage = (event) => {
      if (event.data instanceof ArrayBuffer) return this.onmessage?.(event);
      this.readyState = WebSocket.CLOSED;
      this.#port.close();
      this.onclose?.();
    };
  }

  /** @param {string} text */
  send(text) {
    this.#port.postMessage(text);
  }

  close() {
    this.readyState = WebSocket.CLOSING;
    this.#port.postMessage(null);
  }
}
