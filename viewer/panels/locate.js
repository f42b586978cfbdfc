// Finding the line of a scene, in JSON or YAML, that one of the server's messages is about.

const TOKENS = /(?:\/\/|#).*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\n|[{}[\]:,]|[^\s{}[\]:,"]+/g;

/**
 * @typedef {object} Level
 * @property {string | number} step the key or the index
 * @property {number} indent its column in YAML's block style, and Infinity within brackets
 */

/**
 * Moves to the key or the item that starts at a column of block style.
 * @type {(path: Level[], column: number, key?: string) => void}
 */
function enterBlock(path, column, key) {
  const indent = key === undefined ? column + 0.5 : column; // a dash may stand right under its key
  while ((path.at(-1)?.indent ?? -1) > indent) path.pop();
  const sibling = path.at(-1)?.indent === indent ? path.pop()?.step : -1;
  path.push({ step: key ?? Number(sibling) + 1, indent });
}

/** @type {(path: Level[]) => string} as in entities[0].ball.radius */
const written = (path) =>
  path
    .map(({ step }) => (typeof step === "number" ? `[${step}]` : `.${step}`))
    .join("")
    .slice(1)
    .toLowerCase();

/** @type {(wdl: string) => [string, number][]} the line of each field, by its path */
function fieldLines(wdl) {
  /** @type {[string, number][]} */
  const fields = [];
  /** @type {Level[]} */
  const path = [];
  let [line, previous, previousAt] = [1, "", 0];
  const note = () => fields.push([written(path), line]);
  const columnOf = (/** @type {number} */ at) => at - wdl.lastIndexOf("\n", at) - 1;
  for (const { 0: token, index } of wdl.matchAll(TOKENS)) {
    line += token.split("\n").length - 1;
    if (/^(\n|#|\/[/*])/.test(token)) continue;
    const flow = path.at(-1)?.indent === Infinity ? path.at(-1) : undefined;
    if (typeof flow?.step === "number" && (previous === "[" || previous === ",")) note();
    if (token === "{" || token === "[") path.push({ step: token === "[" ? 0 : "", indent: Infinity });
    else if (flow && (token === "}" || token === "]")) path.pop();
    else if (token === "," && typeof flow?.step === "number") flow.step++;
    else if (token === ":") {
      const key = previous.replace(/^["']|["']$/g, "");
      if (flow) flow.step = key;
      else enterBlock(path, columnOf(previousAt), key);
      note();
    } else if (token === "-" && !flow && /^[ -]*$/.test(wdl.slice(index - columnOf(index), index))) {
      enterBlock(path, columnOf(index));
      note();
    }
    [previous, previousAt] = [token, index];
  }
  return fields;
}

/**
 * Returns a function that gives a message's line, from 1, or 0 if it has none. A message starts
 * with a line and a column, or with the path of a field.
 * @type {(wdl: string) => (message: string) => number}
 */
export function locator(wdl) {
  const fields = fieldLines(wdl).sort(([a], [b]) => b.length - a.length);
  return (message) => {
    const text = message.replace(/^skipped: /, "").toLowerCase();
    const stated = /^line (\d+), column/.exec(text);
    if (stated) return Number(stated[1]);
    return fields.find(([path]) => text.startsWith(path) && " .[".includes(text[path.length]))?.[1] ?? 0;
  };
}
