// The server's public routes.

import { toast } from "./dom.js";

/** @typedef {{id: string, name: string | null}} Summary the part of it that the viewer reads */
/** @typedef {{name: string, color: number[]}} Material */

/**
 * Returns a route's reply, or throws its error.
 * @param {string} method
 * @param {string} path under /v1
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(method, path, body) {
  const response = await fetch(`/v1${path}`, { method, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

/** @type {typeof request} also shows the reply's warnings */
export async function call(method, path, body) {
  const reply = await request(method, path, body);
  for (const warning of reply.warnings ?? []) toast(warning);
  return reply;
}

/** @param {string} id */
export const worldPath = (id) => `/worlds/${encodeURIComponent(id)}`;

/** @returns {Promise<Summary[]>} */
export const listWorlds = async () => (await call("GET", "/worlds")).worlds;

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
