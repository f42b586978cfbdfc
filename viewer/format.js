// Numbers for people.

/**
 * @param {number} x
 * @param {number} digits significant ones
 */
export function number(x, digits = 4) {
  const size = Math.abs(x);
  if (size !== 0 && (size >= 1e6 || size < 1e-4)) return x.toExponential(Math.min(digits, 8) - 1).replace("e+", "e");
  return String(Number(x.toPrecision(digits)));
}

/**
 * Writes a number with the digits that tell it from others a span away.
 * @param {number} x
 * @param {number} span
 */
export function within(x, span) {
  const extra = span > 0 && x !== 0 ? Math.floor(Math.log10(Math.abs(x) / span)) : 2;
  return number(x, Math.min(Math.max(3 + extra, 3), 10));
}

/**
 * Rounds every component as finely as the largest, and no finer than a thousandth.
 * @param {number[]} v
 */
export function vector(v) {
  const step = 10 ** Math.max(Math.floor(Math.log10(Math.max(...v.map(Math.abs)))) - 3, -3);
  return v.map((x) => number(Math.round(x / step) * step)).join(", ");
}

/** @param {number} seconds */
export function duration(seconds) {
  const [day, year] = [86_400, 365.25 * 86_400];
  if (seconds >= 2 * year) return `${number(seconds / year, 3)} years`;
  if (seconds >= 2 * day) return `${(seconds / day).toFixed(0)} days`;
  if (seconds >= 7200) return `${(seconds / 3600).toFixed(1)} h`;
  return seconds > 0 && seconds < 0.01 ? `${number(seconds, 3)} s` : `${seconds.toFixed(2)} s`;
}

/**
 * @param {number} n
 * @param {string} one
 * @param {string} many
 */
export const count = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
