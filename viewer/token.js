// The token of a server that needs one. It is kept for this tab only.

import { button, dialog, element, field } from "./dom.js";

const KEY = "worldsim-token";

/** Takes a token out of the address, so that an address that is copied has none. */
function takeFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return false;
  sessionStorage.setItem(KEY, given);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

takeFromAddress();
addEventListener("hashchange", () => takeFromAddress() && location.reload());

const token = encodeURIComponent(sessionStorage.getItem(KEY) ?? "");

/** @type {Record<string, string>} */
export const authorization = token ? { Authorization: `Bearer ${token}` } : {};

/** The end of the query of a stream or a picture, which can have no header. */
export const tokenQuery = token && `&token=${token}`;

let isAsking = false;

export function askForToken() {
  if (isAsking) return;
  isAsking = true;
  const input = element("input", { type: "password", required: true, autocomplete: "off" });
  const why = token ? "The server does not know this token." : "This server needs a token.";
  const enter = button("Enter", () => {}, { type: "submit", className: "primary" });
  const form = element("form", { className: "token" }, element("p", {}, why), field("Token", input), enter);
  form.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(KEY, input.value.trim());
    location.reload();
  };
  const box = dialog("Sign in", form);
  box.onclose = () => {
    box.remove();
    isAsking = false;
  };
  box.showModal();
  input.focus();
}
