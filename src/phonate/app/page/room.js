// What is room, and what stands above it.
import settings from "./settings.js";

const FULL_SCALE = 32767;
const STEP_S = 0.05;
const KEPT_QUIET_STEPS = 4;
const { BACKGROUND_MARGIN_DB, MAX_ROOM_METER, MIN_SEEDS_S, ROOM_METER_RANGE_DB } = settings.limits;

/** The mPower app's rule: the mean reading of a 60 dB meter, over the non-zero 16-bit samples. */
export function roomIsTooLoud({ samples }) {
  let sum = 0;
  let count = 0;
  for (let n = 0; n < samples.length; n++) {
    const magnitude = Math.round(Math.abs(samples[n]) * FULL_SCALE);
    if (!magnitude) continue;
    sum += Math.max((20 * Math.log10(magnitude / FULL_SCALE)) / ROOM_METER_RANGE_DB, -1) + 1;
    count++;
  }
  return sum / count > MAX_ROOM_METER;
}

export function levelDb(samples) {
  const offset = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  return 10 * Math.log10(samples.reduce((sum, sample) => sum + (sample - offset) ** 2, 0) / samples.length + 1e-12);
}

/**
 * Without the wait before a late start, and the rest of the countdown after the breath ran out. A model of
 * MFCC frames does not trim, and would score those seconds of room as if they were the voice.
 */
export function withoutQuietEnds({ samples, rate }, roomDb) {
  const step = Math.round(STEP_S * rate);
  const sounding = Array.from(
    { length: Math.ceil(samples.length / step) },
    (_, n) => levelDb(samples.subarray(n * step, (n + 1) * step)) > roomDb + BACKGROUND_MARGIN_DB,
  );
  const held = Math.round(MIN_SEEDS_S / STEP_S); // longer than a click or a knock
  const starts = sounding.map((_, n) => n + held <= sounding.length && sounding.slice(n, n + held).every(Boolean));
  if (!starts.includes(true)) return { samples, rate };
  const first = Math.max(0, starts.indexOf(true) - KEPT_QUIET_STEPS);
  return { samples: samples.subarray(first * step, (starts.lastIndexOf(true) + held) * step), rate };
}
