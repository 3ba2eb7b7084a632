// Where the voice is, by level and periodicity: a lighter form of phonate.audio.trim, with its limits.
import settings from "./settings.js";
import { decibels, dot, downsampled, highPassed, mean, median, percentile, runs, series, sliding, sum } from "./signal.js";

const { limits, pitch, trim } = settings;
export const HOP = pitch.PITCH_RATE_HZ / pitch.FRAME_RATE_HZ;
export const frames = (seconds) => seconds * pitch.FRAME_RATE_HZ;
const MIN_LAG = Math.floor(pitch.PITCH_RATE_HZ / limits.MAX_F0_HZ);
const MAX_LAG = Math.ceil(pitch.PITCH_RATE_HZ / trim.LOWEST_TRACKED_HZ);
const RANK_PER_LOG_LAG = 0.04; // every multiple of a period correlates about as well as the period

export const voiceBand = ({ samples, rate }) =>
  highPassed(downsampled(samples, rate, pitch.PITCH_RATE_HZ), pitch.PITCH_RATE_HZ, pitch.RUMBLE_HZ);

const hopPowers = (band) => series(Math.floor(band.length / HOP), (t) => dot(band, t * HOP, band, t * HOP, HOP) / HOP);

export const levels = (band) => sliding(hopPowers(band), 1, (three) => Math.max(decibels(mean(three)), pitch.SILENCE_DBFS));

export const isMainsPitch = (hz) => limits.MAINS_PITCHES_HZ.some((mains) => Math.abs(hz / mains - 1) < limits.MAINS_TOLERANCE);

/** Nothing if there is no voice. The arrays have a value for every 10 ms. */
export function findVoice(sound) {
  const band = voiceBand(sound);
  const level = levels(band);
  const { f0Hz, periodicity } = periods(band, level.length);
  const likely = beyondChance(band, level, f0Hz, periodicity);
  let seeds = level.map(
    (db, t) => likely[t] && periodicity[t] >= limits.MIN_PERIODICITY && f0Hz[t] >= limits.MIN_F0_HZ && db >= limits.MIN_LEVEL_DBFS,
  );
  const loudest = level.filter((_, t) => seeds[t]).sort((a, b) => b - a);
  const top = median(loudest.slice(0, trim.LOUDEST_FRAMES));
  seeds = seeds.map((seed, t) => seed && level[t] >= top - limits.VOICE_RANGE_DB);
  if (sum(seeds) < frames(limits.MIN_SEEDS_S)) return undefined;

  const kept = grown(seeds, level);
  if (!kept.includes(true)) return undefined;
  seeds = seeds.map((seed, t) => seed && kept[t]);
  const span = [kept.indexOf(true), kept.lastIndexOf(true) + 1];
  return { band, level, f0Hz, periodicity, seeds, kept, span, levelDb: median(level.filter((_, t) => seeds[t])) };
}

/** The best peak of each 30 ms frame's normalised autocorrelation. */
function periods(band, count) {
  const padded = new Float32Array(band.length + 3 * HOP + MAX_LAG + 5);
  padded.set(band, HOP);
  const energyTo = new Float64Array(padded.length + 1);
  for (let n = 0; n < padded.length; n++) energyTo[n + 1] = energyTo[n] + padded[n] * padded[n];
  const products = series(count + 2, (t) => laggedProducts(padded, t * HOP));
  const curve = new Float64Array(MAX_LAG + 2);
  const peaks = series(count, (t) => {
    const [start, stop, a, b, c] = [t * HOP, (t + 3) * HOP, ...products.slice(t, t + 3)];
    const energy = energyTo[stop] - energyTo[start];
    for (let lag = MIN_LAG - 1; lag < curve.length; lag++) {
      curve[lag] = (a[lag] + b[lag] + c[lag]) / Math.sqrt(energy * (energyTo[stop + lag] - energyTo[start + lag]) + 1e-24);
    }
    return bestPeak(curve);
  });
  return { f0Hz: peaks.map(({ lag }) => pitch.PITCH_RATE_HZ / lag), periodicity: peaks.map(({ height }) => height) };
}

/** Four lags at a time, so that no addition waits for the last. */
function laggedProducts(samples, start) {
  const sums = new Float32Array(MAX_LAG + 5);
  for (let lag = MIN_LAG - 1; lag < MAX_LAG + 2; lag += 4) {
    let a = 0, b = 0, c = 0, d = 0;
    let w = samples[start + lag], x = samples[start + lag + 1], y = samples[start + lag + 2];
    for (let n = start; n < start + HOP; n++) {
      const own = samples[n], z = samples[n + lag + 3];
      a += own * w; b += own * x; c += own * y; d += own * z;
      w = x; x = y; y = z;
    }
    sums[lag] = a; sums[lag + 1] = b; sums[lag + 2] = c; sums[lag + 3] = d;
  }
  return sums;
}

function bestPeak(curve) {
  let best = { lag: NaN, height: 0, rank: -Infinity };
  for (let lag = MIN_LAG; lag <= MAX_LAG; lag++) {
    const left = curve[lag - 1], middle = curve[lag], right = curve[lag + 1];
    if (!(middle > 0 && middle > left && middle >= right)) continue;
    const shift = (left - right) / (2 * (left - 2 * middle + right));
    const height = Math.min(1, middle - ((left - right) * shift) / 4);
    const rank = height - RANK_PER_LOG_LAG * Math.log(lag);
    if (rank > best.rank) best = { lag: lag + shift, height, rank };
  }
  return best;
}

/** Rumble often repeats by chance, but never clearly, nor with a smooth pitch, nor over a broad band. */
function beyondChance(band, level, f0Hz, periodicity) {
  const st = f0Hz.map((hz) => 12 * Math.log2(hz));
  const bends = st.map((now, t) => Math.abs(st[t + 1] - 3 * now + 3 * st[t - 1] - st[t - 2]));
  const smooth = sliding(bends.map((bend) => bend <= limits.MAX_PITCH_BEND_ST), trim.CHANCE_REACH, mean);
  const upper = hopPowers(highPassed(band, pitch.PITCH_RATE_HZ, limits.BROAD_ABOVE_HZ));
  const broad = sliding(upper.map((power, t) => power / 10 ** (level[t] / 10)), trim.CHANCE_REACH, mean);
  const needed = broad.map((share) => (share >= limits.MIN_BROAD_SHARE ? limits.MIN_PERIODICITY : limits.CLEAR_PERIODICITY));
  return sliding(periodicity, trim.CHANCE_REACH, median).map((typical, t) => smooth[t] > 0.5 || typical >= needed[t]);
}

/** Add what is loud enough to be aperiodic voice, then keep the stretches with enough seeds. */
function grown(seeds, level) {
  const reference = median(level.filter((_, t) => seeds[t]));
  let threshold = reference - limits.VOICE_RANGE_DB;
  const background = level.filter((db, t) => !seeds[t] && db > threshold - limits.BACKGROUND_MARGIN_DB);
  if (background.length >= frames(limits.MIN_RUN_SEEDS_S)) {
    threshold = Math.min(percentile(background, 10) + limits.BACKGROUND_MARGIN_DB, reference - limits.BACKGROUND_MARGIN_DB);
  }
  const kept = seeds.map((seed, t) => seed || level[t] >= threshold);
  for (const [start, stop] of runs(kept.map((on) => !on))) {
    kept.fill(start > 0 && stop < kept.length && stop - start < frames(limits.MAX_GAP_S), start, stop);
  }
  for (const [start, stop] of runs(kept)) {
    kept.fill(sum(seeds.slice(start, stop)) >= frames(limits.MIN_RUN_SEEDS_S), start, stop);
  }
  return kept;
}
