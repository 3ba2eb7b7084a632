// What the recorder judges while the microphone is still open.
import settings from "./settings.js";

const FULL_SCALE = 32767;
const QUIET_STEP_S = 0.2;
const GAIN_DROP_DB = 6;
const { MAX_ROOM_METER, ROOM_METER_RANGE_DB } = settings.limits;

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
 * Android can adjust the gain while the browser reports that nothing does. It turns a voice down, and the
 * background with it, so that for a moment the room sounds quieter than it ever did before.
 */
export function gainWasTurnedDown(room, ...later) {
  return Math.min(...later.map(quietestDb)) < quietestDb(room) - GAIN_DROP_DB;
}

function quietestDb({ samples, rate }) {
  const step = Math.round(QUIET_STEP_S * rate);
  const count = Math.floor(samples.length / step);
  return Math.min(...Array.from({ length: count }, (_, n) => levelDb(samples.subarray(n * step, (n + 1) * step))));
}
