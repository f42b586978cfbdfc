// Finding the line of a scene that one of the server's messages is about.

const TOKENS = /\/\/.*|"(?:[^"\\\n]|\\.)*"|\n|[{}[\]:,]|[^\s{}[\]:,"]+/g;

/** @type {(wdl: string) => [string, number][]} the line of each field, by paths such as entities[0].ball.radius */
function fieldLines(wdl) {
  /** @type {[string, number][]} */
  const fields = [];
  /** @type {(string | number)[]} the key or the index at each level */
  const path = [];
  let [line, previous] = [1, ""];
  const note = () =>
    fields.push([
      path
        .map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`))
        .join("")
        .slice(1),
      line,
    ]);
  for (const [token] of wdl.matchAll(TOKENS)) {
    if (token === "\n") line++;
    if (token === "\n" || token.startsWith("//")) continue;
    const step = path.at(-1);
    if (typeof step === "number" && (previous === "[" || previous === ",")) note();
    if (token === "{" || token === "[") path.push(token === "[" ? 0 : "");
    else if (token === "}" || token === "]") path.pop();
    else if (token === "," && typeof step === "number") path[path.length - 1] = step + 1;
    else if (token === ":") {
      path[path.length - 1] = previous.slice(1, -1);
      note();
    }
    previous = token;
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
    const text = message.replace(/^skipped: /, "");
    const stated = /^line (\d+), column/.exec(text);
    if (stated) return Number(stated[1]);
    return fields.find(([path]) => text.startsWith(path) && " .[".includes(text[path.length]))?.[1] ?? 0;
  };
}
