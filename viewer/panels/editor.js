// Writing a scene, with the server's errors at their lines.

import { createWorld, request } from "../api.js";
import { attempt, button, byId, dialog, download, element, group, messageOf } from "../dom.js";
import { locator } from "./locate.js";

/** @import {Lab} from "../lab.js" */

const STARTER = `{
  "name": "my scene",
  "entities": [
    {"ball": {"material": "wood", "shape": "sphere[r=0.3]", "at": [0, 3, 0]}}
  ]
}
`;
const PAUSE_MS = 400;
const LINE_HEIGHT = 20;

/** @param {Lab} lab */
export function addEditor(lab) {
  const text = element("textarea", {
    ariaLabel: "The scene, as WDL",
    spellcheck: false,
    autocapitalize: "off",
    autofocus: true,
  });
  const gutter = element("div", { className: "gutter", ariaHidden: "true" });
  const problems = element("div", { className: "problems", role: "status" });
  /** What the text was when it was loaded or last run. Edits since then are kept, whichever world is showing. */
  let unedited = "";
  let timer = 0;

  /** @param {Map<number, string>} marks a class for some of the lines */
  const numberLines = (marks) => {
    gutter.replaceChildren();
    for (const i of text.value.split("\n").keys())
      gutter.append(element("div", { className: marks.get(i + 1) ?? "" }, String(i + 1)));
    gutter.scrollTop = text.scrollTop;
  };

  /** @param {number} line */
  const goTo = (line) => {
    const lines = text.value.split("\n", line);
    const end = lines.join("\n").length;
    text.focus();
    text.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
    text.scrollTop = LINE_HEIGHT * (line - 4);
  };

  /** Returns whether the scene can be run. */
  const check = async () => {
    clearTimeout(timer);
    const wdl = text.value;
    /** @type {{kind: string, messages: string[]}} */
    const { kind, messages } = await request("POST", "/wdl/parse", { wdl }).then(
      (reply) => ({ kind: "warning", messages: reply.warnings ?? [] }),
      (error) => ({ kind: "error", messages: [messageOf(error)] }),
    );
    if (wdl !== text.value) return false;
    const lines = messages.map(locator(wdl));
    const entry = (/** @type {string} */ message, /** @type {number} */ i) =>
      button(lines[i] && !message.startsWith("line") ? `line ${lines[i]}: ${message}` : message, () => goTo(lines[i]), {
        className: kind,
      });
    numberLines(new Map(lines.map((line) => [line, kind])));
    problems.replaceChildren(
      ...(messages.length > 0 ? messages.map(entry) : [element("p", { className: "quiet" }, "No problems.")]),
    );
    return kind !== "error";
  };

  /** @param {string} wdl */
  const load = (wdl) => {
    text.value = wdl;
    unedited = text.value;
    text.setSelectionRange(0, 0);
    return check();
  };

  const run = async () => {
    if (!(await check())) return;
    const world = await createWorld(text.value);
    lab.sources.set(world.id, text.value);
    unedited = text.value;
    editor.close();
    lab.show([world]);
  };

  const present = async () => (lab.active ? (await request("GET", `${lab.active.path}/scene`)).wdl : STARTER);
  const editor = dialog(
    "Edit a scene",
    element("div", { className: "code" }, gutter, text),
    problems,
    group(
      button("Run", run, { className: "primary", title: "As a new world (Ctrl-Enter)" }),
      button("Download", () => download("scene.wdl", text.value)),
      button("Load the world as it is now", async () => load(await present())),
    ),
  );
  text.onscroll = () => gutter.scrollTo(0, text.scrollTop);
  text.oninput = () => {
    numberLines(new Map());
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  };
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) attempt(run);
  };

  const open = async () => {
    if (text.value === unedited) await load(lab.sources.get(lab.active?.id ?? "") ?? (await present()));
    editor.showModal();
  };
  byId("worlds").append(button("Edit", open, { title: "Write a scene in WDL" }));
}
