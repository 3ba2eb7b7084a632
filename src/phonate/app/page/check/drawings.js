// The result's two pictures.
import { html, svg } from "./screens.js";
import { fixed, say, sayRichly } from "./words.js";

const PLOT = { width: 320, height: 190, left: 66, right: 8, top: 10, bottom: 30 };
// A steady voice should look steady, so the axis always spans this much either way.
const LEAST_REACH = 0.12;

export const inHundred = (share) => Math.round(100 * share);

/** The catalogue's sentence `key` on how many of a hundred people the model got right, and a picture of them. */
export function tally(key, { value, low, high }, values) {
  const right = inHundred(value);
  const sentence = sayRichly(key, { ...values, right, wrong: 100 - right });
  const range = low == null || high == null ? "" : say("record.range", { low: inHundred(low), high: inHundred(high) });
  return html("div", { class: "tally" }, html("p", {}, sentence), hundredDots(right), html("p", { class: "hint" }, range));
}

function hundredDots(right) {
  const dots = Array.from({ length: 100 }, (_, n) =>
    svg("circle", { cx: 5 + 10 * Math.floor(n / 5), cy: 5 + 10 * (n % 5), r: 3.6, class: n < right ? "right" : "" }),
  );
  return svg("svg", { viewBox: "0 0 200 50", "aria-hidden": "true" }, dots);
}

export function pitchTrace({ f0_hz: pitches, step_s: step }) {
  const voiced = pitches.filter(Boolean).sort((a, b) => a - b);
  const middle = voiced[voiced.length >> 1];
  const bottomHz = 10 * Math.floor(Math.min(voiced[0], middle * (1 - LEAST_REACH)) / 10);
  const topHz = 10 * Math.ceil(Math.max(voiced.at(-1), middle * (1 + LEAST_REACH)) / 10);
  const seconds = pitches.length * step;
  const x = (time) => PLOT.left + (time / seconds) * (PLOT.width - PLOT.left - PLOT.right);
  const y = (hz) => PLOT.top + ((topHz - hz) / (topHz - bottomHz)) * (PLOT.height - PLOT.top - PLOT.bottom);

  const levels = [bottomHz, (bottomHz + topHz) / 2, topHz].flatMap((hz) => [
    svg("line", { x1: x(0), x2: x(seconds), y1: y(hz), y2: y(hz) }),
    svg("text", { x: x(0) - 6, y: y(hz) + 6, "text-anchor": "end" }, `${hz} Hz`),
  ]);
  const every = Math.ceil(seconds / 5);
  const times = Array.from({ length: Math.ceil((0.97 * seconds) / every) }, (_, n) =>
    svg("text", { x: x(n * every), y: PLOT.height - 4, "text-anchor": "middle" }, `${n * every} s`),
  );
  const line = pitches.map((hz, n) => (hz ? `${pitches[n - 1] ? "L" : "M"}${x(n * step).toFixed(1)} ${y(hz).toFixed(1)}` : ""));
  const [lowest, typical, highest] = [voiced[0], middle, voiced.at(-1)].map(Math.round);
  const label = say("voice.trace-label", { seconds: fixed(seconds, 1), typical, lowest, highest });
  const frame = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": label };
  return svg("svg", frame, levels, times, svg("path", { d: line.join("") }));
}
