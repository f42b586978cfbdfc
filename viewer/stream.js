// One world's frames, over a connection that mends itself.

import { worldPath } from "./api.js";
import { decodeFrame } from "./frame.js";
import { isExported, KernelSocket } from "./page/kernel.js";
import { tokenQuery } from "./token.js";

/** @import {Frame} from "./frame.js" */

/** The server sends at least a frame a second to a page that keeps up. */
const LONGEST_SILENCE_MS = 10_000;

export class Stream {
  /** @type {WebSocket | KernelSocket | null} */
  #socket = null;
  #query = "";
  #unanswered = 0;
  #timer = 0;
  #failures = 0;

  /**
   * @param {string} id
   * @param {(frame: Frame) => void} onFrame
   * @param {() => Promise<boolean>} onLoss is called until it says that the world is there to return to
   */
  constructor(id, onFrame, onLoss) {
    this.id = id;
    this.onFrame = onFrame;
    this.onLoss = onLoss;
  }

  /** @param {Record<string, string>} options of the frames */
  follow(options) {
    const query = String(new URLSearchParams({ format: "binary", ...options }));
    if (query === this.#query) return;
    this.#query = query;
    if (this.#socket === null && this.#failures === 0) this.#connect();
    else if (this.#socket?.readyState === WebSocket.OPEN) this.#connect(); // otherwise it catches up once it is open
  }

  /** Asks for more frames, or for at most so many. The server drops those that a page has no time for. */
  answer(most = Number.POSITIVE_INFINITY) {
    if (this.#unanswered === 0 || this.#socket?.readyState !== WebSocket.OPEN) return;
    for (let left = most; left > 0 && this.#unanswered > 0; left--, this.#unanswered--) this.#socket.send("next");
    this.#expectFrame();
  }

  close() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const socket = this.#socket;
    this.#socket = null;
    if (socket === null) return;
    socket.onmessage = socket.onclose = null;
    socket.onopen = () => socket.close(); // closing it sooner would log an error
    if (socket.readyState === WebSocket.OPEN) socket.close();
  }

  #expectFrame() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), LONGEST_SILENCE_MS);
  }

  #connect() {
    this.close();
    const query = this.#query;
    const path = `/v1${worldPath(this.id)}/stream?${query}${tokenQuery}`;
    const socket = isExported ? new KernelSocket(path) : new WebSocket(location.origin.replace("http", "ws") + path);
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.#lose();
    socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
      clearTimeout(this.#timer);
      this.#failures = 0;
      this.#unanswered++;
      this.onFrame(decodeFrame(data));
      if (query !== this.#query && socket === this.#socket) this.#connect();
    };
    this.#socket = socket;
    this.#unanswered = 0;
    this.#expectFrame();
  }

  #lose() {
    this.close();
    const wait = Math.min(150 * 2 ** this.#failures++, 2000);
    const timer = setTimeout(async () => {
      const isThere = await this.onLoss();
      if (timer !== this.#timer) return; // it was closed meanwhile
      if (isThere) this.#connect();
      else this.#lose();
    }, wait);
    this.#timer = timer;
  }
}
