// The server's public routes.

import { toast } from "./dom.js";
import { fetchFromKernel, isExported } from "./page/kernel.js";
import { askForToken, authorization } from "./token.js";

/** @typedef {{id: string, name: string | null, damaged?: string, config?: any}} Summary the part of it that the viewer reads */
/** @typedef {{name: string, color: number[]}} Material */

/**
 * Returns a route's response, or throws its error, whose cause is the status.
 * @param {string} method
 * @param {string} path under /v1
 * @param {object} [body]
 */
export async function send(method, path, body) {
  const options = { method, body: JSON.stringify(body), headers: authorization };
  const response = await (isExported ? fetchFromKernel : fetch)(`/v1${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 401) askForToken();
  if (!response.ok) throw new Error((await response.json()).error.message, { cause: response.status });
  return response;
}

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
export const request = async (method, path, body) => (await send(method, path, body)).json();

/** @type {typeof request} also shows the reply's warnings */
export async function call(method, path, body) {
  const reply = await request(method, path, body);
  for (const warning of reply.warnings ?? []) toast(warning);
  return reply;
}

/**
 * Tries again until the server answers, and waits while a token is being typed.
 * @template T
 * @param {() => Promise<T>} start
 * @returns {Promise<T>}
 */
export async function untilReached(start) {
  try {
    return await start();
  } catch {
    if (!document.querySelector("form.token")) toast("The server cannot be reached. Reconnecting…");
    while (document.querySelector("form.token")) await new Promise((resolve) => setTimeout(resolve, 200));
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return untilReached(start);
  }
}

/** @param {string} id */
export const worldPath = (id) => `/worlds/${encodeURIComponent(id)}`;

/** @param {string} id */
export const gridPageOf = (id) => `/viewer/grid.html?${new URLSearchParams({ world: id })}`;

/** @returns {Promise<Summary[]>} */
export const listWorlds = async () =>
  (await call("GET", "/worlds")).worlds.filter((/** @type {Summary} */ world) => !world.damaged);

/** A tick longer than this, in s, is too slow to watch in real time. */
export const LONG_TICK = 0.1;

/**
 * Creates a world from a scene, with everything in it spawned.
 * @param {string} wdl
 * @returns {Promise<Summary>}
 */
export async function createWorld(wdl) {
  const { world } = await call("POST", "/worlds/from-wdl", { wdl });
  const control = `${worldPath(world.id)}/control`;
  await call("POST", control, { action: "flush" });
  if (world.config.dt > LONG_TICK) await call("POST", control, { action: "set_rate", rate: 960 * world.config.dt });
  return world;
}
