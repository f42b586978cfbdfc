// The slider over the active world's past.

import { attempt, button, byId, element } from "../dom.js";

/** @import {Change} from "../lab.js" */
/** @typedef {Pick<import("../pane.js").Pane, "present" | "pastTick" | "lookAt" | "call">} Watched */

/** @param {{active: Watched | null, on: (changes: Change[], listener: () => void) => void}} lab */
export function addTimeline(lab) {
  const slider = element("input", { type: "range", step: "1", className: "slider", ariaLabel: "Timeline" });
  const place = element("span", { className: "quiet place" });
  const rewind = button(
    "Rewind to here",
    () => lab.active?.call("POST", "/restore", { at_tick: lab.active.pastTick }),
    {
      className: "unboarded",
      title: "Take the world back, and drop what came after. Fork keeps both.",
    },
  );
  const leave = button("Now", () => lab.active?.lookAt(null), { title: "Show the present" });
  byId("timeline").append(slider, place, rewind, leave);

  slider.oninput = () => {
    const tick = slider.value === slider.max ? null : slider.valueAsNumber;
    attempt(() => lab.active?.lookAt(tick));
  };
  let isHeld = false; // the ends stay put under a finger, though the world runs on
  slider.onpointerdown = () => {
    isHeld = true;
  };
  slider.onpointerup = slider.onpointercancel = () => {
    isHeld = false;
  };

  lab.on(["worlds", "frame", "settings"], () => {
    const [present, past] = [lab.active?.present, lab.active?.pastTick ?? null];
    slider.disabled = !present;
    rewind.disabled = leave.disabled = past === null;
    if (!present) return;
    place.textContent = past === null ? `tick ${present.tick}` : `${past} of ${present.tick}`;
    if (isHeld) return;
    const min = Math.min(present.stats.earliest_tick, present.tick);
    Object.assign(slider, { min, max: present.tick, value: past ?? present.tick });
  });
}
