// A slider with its name and a reading, for a value that the server also changes.

import { attempt, element } from "../dom.js";

/** @typedef {{element: HTMLElement, slider: HTMLInputElement, show: (value: number, reading: string) => void}} Dial */

/** For this long after the user's last move, in ms, a reply may still hold the value from before it. */
const SETTLING_MS = 600;

/**
 * @param {string} label
 * @param {number[]} range
 * @param {(value: number) => Promise<unknown>} send is called once at a time, with the newest value
 * @returns {Dial}
 */
export function dial(label, [low, high], send) {
  const slider = element("input", { type: "range", min: `${low}`, max: `${high}`, step: "any", ariaLabel: label });
  const reading = element("span");
  let [isSending, movedAt] = [false, -Infinity];
  slider.oninput = async () => {
    if (isSending) return;
    isSending = true;
    for (let sent = Number.NaN; sent !== slider.valueAsNumber; ) {
      sent = slider.valueAsNumber;
      await attempt(() => send(sent));
    }
    [isSending, movedAt] = [false, performance.now()];
  };
  return {
    element: element("div", { className: "dial" }, element("span", { title: label }, label), reading, slider),
    slider,
    show(value, text) {
      reading.textContent = text;
      const isInHand = isSending || slider.matches(":active") || performance.now() - movedAt < SETTLING_MS;
      if (!isInHand && Number.isFinite(value)) slider.valueAsNumber = value;
    },
  };
}
