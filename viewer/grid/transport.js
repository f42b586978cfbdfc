// Play, step, reset, speed and fork, and their keys.

import { gridPageOf } from "../api.js";
import { attempt, button, byId, element, menu, setChoices } from "../dom.js";
import { number } from "../format.js";
import { isExported } from "../page/kernel.js";

/** @import {Board} from "./board.js" */
/** @import {Session} from "./session.js" */

/** @type {(dt: number, rate: number) => [string, string][]} the usual rates, the most that a server allows, and the present one */
function speeds(dt, rate) {
  const most = dt > 0.1 ? 1000 * dt : 16;
  const rates = [...[1, 10, 30, 100, 300, 1000, 10_000].map((steps) => steps * dt).filter((each) => each < most), most];
  if (!rates.includes(rate)) rates.push(rate);
  return rates
    .sort((a, b) => a - b)
    .map((each) => [String(each), each === most ? "Fastest" : `${number(each / dt, 3)} steps/s`]);
}

/** @type {(session: Session, board: Board, firstLimit: string) => void} */
export function addTransport(session, board, firstLimit) {
  const limit = element("input", {
    type: "number",
    min: "0",
    value: firstLimit,
    ariaLabel: "Step limit",
    title: "Play pauses after so many steps; 0 is no limit",
  });
  const playOrPause = () =>
    session.control(
      session.present?.stats.paused ? { action: "resume", ticks: Number(limit.value) } : { action: "pause" },
    );
  const step = async () => {
    if (session.present?.grid?.client_stepped) return session.control({ action: "resume", ticks: 1 });
    await session.control({ action: "pause" });
    await session.control({ action: "step" });
  };
  const fork = async () =>
    location.assign(gridPageOf((await session.call("POST", "/fork", { at_tick: session.pastTick })).id));
  const play = button("Play", playOrPause, { className: "primary", title: "Space" });
  const speed = menu("Speed", [], (rate) => session.control({ action: "set_rate", rate: Number(rate) }));
  byId("transport").append(
    play,
    button("Step", step, { title: "Take one generation (.)" }),
    button("Reset", () => session.restart({ type: "reset_grid" }), { title: "Start again, with these parameters" }),
    speed,
    limit,
    button("Fork", fork, { title: "Copy the world as it is shown, and open the copy", hidden: isExported }),
  );
  session.on([], () => {
    if (!session.present) return;
    const { stats, dt } = session.present;
    const label = stats.paused ? "Play" : "Pause";
    if (play.textContent !== label) play.textContent = label; // a new text node would swallow a click
    setChoices(speed, speeds(dt, stats.rate));
    if (document.activeElement !== speed) speed.value = String(stats.rate);
  });

  /** @type {Record<string, () => unknown>} */
  const keys = {
    " ": playOrPause,
    ".": step,
    r: () => board.fit(),
    "+": () => board.zoomBy(1.25),
    "-": () => board.zoomBy(0.8),
  };
  addEventListener("keydown", (event) => {
    const isTaken =
      event.target instanceof Element &&
      event.target.matches(
        event.key === " " ? "button, input, select, summary" : "input[type=number], input[type=password], select",
      );
    if (!(event.key in keys) || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    attempt(keys[event.key]);
  });
}
