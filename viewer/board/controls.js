// The tiles that give the board inputs. Those are only queued: the firmware's process steps the world.

import { attempt, button, element, group } from "../dom.js";
import { number } from "../format.js";
import { dial } from "../panels/dial.js";

/** @import {Pane} from "../pane.js" */
/** @import {Board, TileMaker} from "./dashboard.js" */

/** @type {WeakMap<Pane, Promise<unknown>>} */
const turns = new WeakMap();

/** @type {(pane: Pane, action: () => Promise<unknown>) => Promise<unknown>} requests sent together could arrive in any order */
function inTurn(pane, action) {
  const turn = (turns.get(pane) ?? Promise.resolve()).then(() => attempt(action));
  turns.set(pane, turn);
  return turn;
}

/** @type {(pane: Pane, inputs: Record<string, unknown>[]) => Promise<void>} those with no target are for what a tile is not wired to */
async function queue(pane, inputs) {
  const events = inputs.filter(({ target }) => target != null).map((input) => ({ type: "board_input", ...input }));
  if (events.length > 0) await pane.call("POST", "/events", { events });
}

/** @type {(pane: Pane, ...inputs: Record<string, unknown>[]) => Promise<unknown>} */
const give = (pane, ...inputs) => inTurn(pane, () => queue(pane, inputs));

/** @type {TileMaker} */
function pushButton({ label, target, call, idle = 1, hold = 0.05 }, pane) {
  const made = element("button", { type: "button", className: "push" }, label);
  /** @type {boolean[]} each change waits until the one before has lasted `hold`, so that the firmware sees a quick click */
  const waiting = [];
  let [isDown, now, earliest] = [false, 0, 0]; // simulated s
  const advance = () => {
    if (waiting.length === 0 || now < earliest) return;
    const down = waiting.shift();
    earliest = Infinity;
    inTurn(pane, async () => {
      const level = { kind: "pin", target, value: down ? 1 - idle : idle };
      try {
        await queue(pane, down ? [level, { kind: "call", target: call, value: 1 }] : [level]);
        now = (await pane.call("GET", "/board")).time;
      } finally {
        earliest = target == null ? 0 : now + hold;
        advance();
      }
    });
  };
  const set = (/** @type {boolean} */ down) => {
    if (down === isDown) return;
    isDown = down;
    made.classList.toggle("down", down);
    waiting.push(down);
    advance();
  };
  const update = (/** @type {Board} */ { time }) => {
    now = time;
    advance();
  };
  made.onpointerdown = (event) => {
    made.setPointerCapture(event.pointerId);
    set(event.button === 0);
  };
  made.onpointerup = made.onpointercancel = made.onblur = () => set(false);
  made.onkeydown = made.onkeyup = (event) => {
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    set(event.type === "keydown");
  };
  made.onclick = (event) => {
    if (event.detail === 0) for (const down of [true, false]) set(down); // a screen reader sends only a click
  };
  return { parts: [made], update };
}

/** @type {TileMaker} */
function toggle({ label, target, call, initial = false }, pane) {
  const box = element("input", { type: "checkbox", role: "switch", checked: initial });
  box.onchange = () => {
    const value = Number(box.checked);
    give(pane, { kind: "pin", target, value }, { kind: "call", target: call, value });
  };
  /** @type {number | null | undefined} */
  let level;
  // It follows changes of its pin, so that a script's show, and a page that opens late starts right.
  const update = (/** @type {Board} */ { signals, tick }) => {
    const now = tick > 0 ? signals[`pin.${target}`] : undefined;
    if (typeof now === "number" && now !== level) box.checked = now > 0;
    level = now;
  };
  return { parts: [element("label", { className: "group" }, box, label)], update };
}

/** @type {TileMaker} */
function slider({ label, target, call, range, initial = range[0], unit = "" }, pane) {
  const show = (/** @type {number} */ value) => made.show(value, `${number(value, 3)} ${unit}`.trim());
  const made = dial(label, range, (value) => {
    show(value);
    return give(pane, { kind: "analog", target, value }, { kind: "call", target: call, value });
  });
  show(initial);
  return { parts: [made.element] };
}

/** @type {(label: string, verb: string, placeholder: string, submit: (box: HTMLInputElement) => void) => HTMLElement} */
function lineForm(label, verb, placeholder, submit) {
  const box = element("input", { type: "text", placeholder, autocomplete: "off" });
  const caption = element("label", {}, element("span", { className: "quiet" }, label), box);
  const form = element("form", { className: "line" }, caption, element("button", {}, verb));
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(box);
  };
  return form;
}

/** @type {TileMaker} */
function text({ label, target, call, placeholder = "", newline = true, clear = true }, pane) {
  const submit = (/** @type {HTMLInputElement} */ box) => {
    const line = box.value + (newline ? "\n" : "");
    if (line === "") return;
    give(pane, { kind: "text", target, text: line }, { kind: "call", target: call, text: box.value });
    if (clear) box.value = "";
  };
  return { parts: [lineForm(label, "Send", placeholder, submit)] };
}

/** @type {TileMaker} */
function speak({ microphone, amplitude = 0.8, duration = 0.4, suggestions = [] }, pane) {
  const say = (/** @type {string} */ word) =>
    give(pane, { kind: "say", target: microphone, text: word, value: amplitude, duration });
  const form = lineForm(`Speak to ${microphone}`, "Say", "a word", (box) => say(box.value.trim()));
  const words = suggestions.map((/** @type {string} */ word) => button(word, () => say(word)));
  return { parts: words.length > 0 ? [form, group(...words)] : [form] };
}

/** @type {TileMaker} */
function tunables({ names }, pane) {
  const [list, note] = [element("div", { className: "knobs" }), element("p", { className: "quiet" })];
  /** @type {Map<string, import("../panels/dial.js").Dial>} they appear as the firmware declares them */
  const dials = new Map();
  const update = (/** @type {Board} */ board) => {
    for (const { name, value, low, high } of board.tunables) {
      if (names && !names.includes(name)) continue;
      const made =
        dials.get(name) ?? dial(name, [low, high], (to) => give(pane, { kind: "tune", target: name, value: to }));
      if (!dials.has(name)) list.append(made.element);
      dials.set(name, made);
      made.show(value, number(value, 3));
    }
    const missing = (names ?? []).filter((/** @type {string} */ name) => !dials.has(name));
    const known = `The board has ${board.tunables.map(({ name }) => name).join(", ") || "none"}.`;
    note.textContent = missing.length > 0 ? `No such tunable: ${missing.join(", ")}. ${known}` : known;
    note.hidden = missing.length === 0 && dials.size > 0;
  };
  return { parts: [list, note], update };
}

export const CONTROLS = { button: pushButton, toggle, slider, text, speak, tunables };
