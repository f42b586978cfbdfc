// A robot's file among those that the user chose, and the fields of spawn_robot that carry it.

import { textOf } from "./file-text.js";

/** @typedef {{path: string, file: File, text: string}} Chosen the text is empty for a mesh */

/** What a request may hold, less room for its JSON. */
const REQUEST_BYTES = 31 << 20;

/** @type {(file: File) => Promise<string>} */
const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/** @param {string} text */
const withoutComments = (text) => text.replace(/<!--.*?-->/gs, "");

/** @type {(from: Chosen, among: Chosen[]) => Chosen[]} by the last part of each path; the server tells namesakes apart */
function namedBy({ text }, among) {
  const paths = [...withoutComments(text).matchAll(/\bfile(?:name)?\s*=\s*(?:"([^"]*)"|'([^']*)')/gi)];
  const names = new Set(paths.map(([, one, other]) => (one ?? other).trim().split(/[/\\]/).at(-1)?.toLowerCase()));
  return among.filter(({ file }) => names.has(file.name.toLowerCase().replaceAll("&", "&amp;")));
}

/** @type {(files: File[]) => Promise<Chosen[]>} those of the kinds that a robot can use */
export const readChosen = (files) =>
  Promise.all(
    files
      .filter(({ name }) => /\.(urdf|xml|mjcf|stl|obj)$/i.test(name))
      .map(async (file) => ({
        file,
        path: file.webkitRelativePath || file.name,
        text: /\.(stl|obj)$/i.test(file.name) ? "" : await textOf(file, REQUEST_BYTES),
      })),
  );

/** @type {(chosen: Chosen[]) => Chosen[]} the files of robots that no other includes */
export function robotsAmong(chosen) {
  const robots = chosen.filter(({ text }) => /<(robot|mujoco)[\s>]/i.test(withoutComments(text)));
  const included = new Set(robots.flatMap((robot) => namedBy(robot, robots).filter((other) => other !== robot)));
  const outermost = robots.filter((robot) => !included.has(robot));
  return (outermost.length > 0 ? outermost : robots).sort((a, b) => a.path.localeCompare(b.path));
}

/**
 * Leaves out the largest meshes if it must, since those are nearly always the ones that are only seen.
 * @type {(robot: Chosen, chosen: Chosen[]) => Promise<{fields: object, warnings: string[]}>}
 */
export async function sourceOf(robot, chosen) {
  const reached = new Set([robot]);
  for (const each of reached) for (const named of namedBy(each, chosen)) reached.add(named);
  const rank = (/** @type {Chosen} */ { text, file }) => (text ? 0 : file.size);
  let room = REQUEST_BYTES - 2 * robot.file.size;
  const [sent, dropped] = [/** @type {string[][]} */ ([]), /** @type {string[]} */ ([])];
  for (const { path, file } of [...reached].slice(1).sort((a, b) => rank(a) - rank(b))) {
    room -= (4 * file.size) / 3;
    if (room < 0) dropped.push(path);
    else sent.push([path, await base64Of(file)]);
  }
  return {
    fields: { xml: robot.text, files_base64: Object.fromEntries(sent) },
    warnings: dropped.length > 0 ? [`These were not sent, since a request holds 32 MiB: ${dropped.join(", ")}`] : [],
  };
}
