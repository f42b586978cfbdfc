// Building the page. Strings only ever become text nodes, so users' text cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text */
export function toast(text) {
  const toasts = byId("toasts");
  if ([...toasts.children].some((shown) => shown.textContent === text)) return;
  const note = toasts.appendChild(element("p", {}, text));
  if (toasts.children.length > 3) toasts.firstElementChild?.remove();
  setTimeout(() => note.remove(), 4000 + 30 * text.length);
}

/**
 * Runs an action, and shows its failure.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error));
  }
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Partial<HTMLButtonElement>} properties
 */
export const button = (label, action, properties = {}) =>
  element("button", { type: "button", onclick: () => attempt(action), ...properties }, label);

/**
 * @param {HTMLSelectElement} menu
 * @param {[string, string][]} choices values and labels
 */
export function setChoices(menu, choices) {
  const same = (/** @type {string[]} */ [value, label], /** @type {number} */ i) =>
    menu.options[i].value === value && menu.options[i].textContent === label;
  if (choices.length === menu.length && choices.every(same)) return; // replacing them would shut an open menu
  menu.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
}

/**
 * @param {string} label
 * @param {[string, string][]} choices values and labels
 * @param {(value: string) => unknown} action
 */
export function menu(label, choices, action) {
  const made = element("select", { ariaLabel: label, title: label });
  setChoices(made, choices);
  made.onchange = () => attempt(() => action(made.value));
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => element("label", { className: "field" }, element("span", {}, label), control);

/** @param {...Node} controls */
export const group = (...controls) => element("div", { className: "group" }, ...controls);

/** @param {string} colour */
export function swatch(colour) {
  const dot = element("i", { className: "swatch" });
  dot.style.setProperty("--colour", colour);
  return dot;
}

/** @param {string[][]} rows terms and their values */
export const definitions = (rows) =>
  rows.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);

/**
 * Adds a section to the side panel.
 * @param {string} title
 * @param {boolean} open
 * @param {...Node} content
 */
export function section(title, open, ...content) {
  const body = element("div", { className: "section" }, ...content);
  return byId("panels").appendChild(element("details", { open }, element("summary", {}, title), body));
}

/**
 * @param {string} title
 * @param {...Node} content
 */
export function dialog(title, ...content) {
  const made = element("dialog", { ariaLabel: title });
  const close = button("Close", () => made.close());
  made.append(element("div", { className: "title" }, element("h2", {}, title), close), ...content);
  return document.body.appendChild(made);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
