import settings from "./settings.js";

const FULL_SCALE = 32767;
const { ROOM_METER_RANGE_DB, MAX_ROOM_METER } = settings.limits;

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
