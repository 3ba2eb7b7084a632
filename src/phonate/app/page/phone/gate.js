// The phone's quality gate: a lighter form of phonate.audio.quality, with its limits and its reasons.
import { roomIsTooLoud } from "./room.js";
import settings from "./settings.js";
import { decibels, dot, mean, median, percentile, powerSpectra, runs, series, sliding, sum } from "./signal.js";
import { findVoice, frames, HOP, isMainsPitch, levels, voiceBand } from "./voice.js";

const { channel, limits, pitch, quality, vowel } = settings;
const WINDOW = Float64Array.from(vowel.WINDOW);
const TIMBRE_BANDS = vowel.TIMBRE_BANDS.map((weights) => Float64Array.from(weights));

/** Why `sound` cannot be scored, or nothing if it can. `room` is the same place with nobody speaking. */
export function refusal(sound, room, voice = findVoice(sound)) {
  if (!voice) return "no-voice";
  const band = voice.band.subarray(...voice.span.map((frame) => frame * HOP));
  const spectra = loudSpectra(band);
  if (isNoise(voice, spectra) || isTone(spectra) || isHum(voice, band)) return "no-voice";
  if (sum(voice.kept) < frames(limits.MIN_VOICE_S)) return "too-short";
  const samples = sound.samples.subarray(...voice.span.map((frame) => (frame * sound.rate) / pitch.FRAME_RATE_HZ));
  if (clippedShare(samples) > limits.MAX_CLIPPED_SHARE) return "clipped";
  if (isSpeech(voice, spectra)) return "not-a-vowel";
  const masks = (noiseDb) => voice.levelDb - noiseDb < limits.MIN_VOICE_OVER_NOISE_DB;
  if (masks(pauseDb(voice)) || (room && (roomIsTooLoud(room) || masks(roomDb(room))))) return "noisy";
  const leastHz = Math.max(limits.MIN_BANDWIDTH_HZ, settings.leastBandwidthHz);
  return bandwidthHz(samples, sound.rate) < leastHz ? "narrow-band" : undefined;
}

/** The spectrum of every loud 20 ms, as shares of its power. */
function loudSpectra(band) {
  const spectra = powerSpectra(band, WINDOW, vowel.HOP);
  const totals = spectra.map(sum);
  const least = percentile(totals.filter(Boolean), 90) * 10 ** (-vowel.LOUD_RANGE_DB / 10);
  return spectra.map((power, t) => power.map((bin) => bin / totals[t])).filter((_, t) => totals[t] > least);
}

function isNoise({ periodicity, seeds, kept }, spectra) {
  const rumbleBins = Math.ceil((limits.RUMBLE_BELOW_HZ * WINDOW.length) / pitch.PITCH_RATE_HZ);
  const periodic = periodicity.filter((value, t) => kept[t] && value >= limits.MIN_PERIODICITY);
  return (
    mean(spectra.map((shares) => sum(shares.subarray(0, rumbleBins)))) > limits.MAX_RUMBLE_SHARE ||
    sum(seeds) < limits.MIN_SEED_SHARE * periodic.length ||
    percentile(periodicity.filter((_, t) => seeds[t]), 90) < limits.MIN_BEST_PERIODICITY
  );
}

/** One peak holds nearly all the power that stands above the hiss. */
function isTone(spectra) {
  const explained = spectra.map((shares) => {
    const sorted = shares.slice().sort();
    const top = shares.indexOf(sorted.at(-1));
    const peak = shares.subarray(Math.max(0, top - vowel.MAIN_LOBE_BINS), top + vowel.MAIN_LOBE_BINS + 1);
    const hiss = (sorted[sorted.length >> 1] / Math.LN2) * (shares.length - peak.length);
    return sum(peak) + Math.min(hiss, 0.2);
  });
  return median(explained) > limits.MAX_TONE_SHARE;
}

/** At a pitch of the mains, and as like itself half a second later as one period later. */
function isHum({ f0Hz, periodicity, seeds }, band) {
  const seeded = (values) => values.filter((_, t) => seeds[t]);
  if (!isMainsPitch(median(seeded(f0Hz)))) return false;
  const lag = Math.round(limits.MAINS_LOCK_S * pitch.PITCH_RATE_HZ);
  const [reach, length] = [Math.round(lag * limits.MAINS_TOLERANCE), lag / 2];
  const locks = series(Math.floor((band.length - lag - reach) / length), (n) => {
    const [start, later] = [n * length, n * length + lag];
    const curve = series(2 * reach + 1, (shift) => dot(band, start, band, later + shift - reach, length));
    const top = curve.indexOf(Math.max(...curve));
    const [left, middle, right] = [curve[top - 1] ?? curve[top + 1], curve[top], curve[top + 1] ?? curve[top - 1]];
    const shift = (left - right) / (2 * (left - 2 * middle + right));
    const scale = Math.sqrt(dot(band, start, band, start, length) * dot(band, later, band, later, length));
    return { place: top + shift, strength: (middle - ((left - right) * shift) / 4) / scale };
  });
  const wander = locks.slice(1).map(({ place }, n) => Math.abs(place - locks[n].place));
  return (
    median(locks.map(({ strength }) => strength)) > limits.MAX_MAINS_LOCK * median(seeded(periodicity)) &&
    median(wander) < limits.MIN_PITCH_WANDER * lag
  );
}

/** Syllables show as stops in the voice or as a changing timbre. Tremor dips in level, with neither. */
function isSpeech(voice, spectra) {
  const [level, periodicity] = [voice.level.slice(...voice.span), voice.periodicity.slice(...voice.span)];
  const [least, most] = [(values) => Math.min(...values), (values) => Math.max(...values)];
  const depth = sliding(sliding(level, vowel.DIP_REACH, most), vowel.DIP_REACH, least).map((crest, t) => crest - level[t]);
  const dips = runs(depth.map((db) => db > limits.SYLLABLE_DIP_DB));
  const stops = dips.filter(
    (dip) => most(depth.slice(...dip)) > limits.STOP_DIP_DB && least(periodicity.slice(...dip)) < limits.MIN_PERIODICITY,
  );
  const many = Math.max(limits.MIN_SYLLABLES, (limits.MAX_DIPS_PER_S * level.length) / pitch.FRAME_RATE_HZ);
  const limitDb = dips.length >= many ? limits.MAX_TIMBRE_CHANGE_WITH_DIPS_DB : limits.MAX_TIMBRE_CHANGE_DB;
  return stops.length >= many || timbreChangeDb(spectra) > limitDb;
}

function timbreChangeDb(spectra) {
  const bands = spectra.map((shares) => TIMBRE_BANDS.map((weights) => dot(weights, 0, shares, 0, shares.length)));
  const balance = bands
    .slice(2)
    .map((third, t) => third.map((power, b) => decibels((bands[t][b] + bands[t + 1][b] + power) / 3 + vowel.TIMBRE_FLOOR)));
  const changes = balance.slice(vowel.TIMBRE_STEP).map((later, t) => {
    const steps = later.map((db, b) => db - balance[t][b]);
    return Math.sqrt(mean(steps.map((step) => (step - mean(steps)) ** 2)));
  });
  return median(changes);
}

function clippedShare(samples) {
  let [peak, count] = [0, 0];
  for (let n = 0; n < samples.length; n++) peak = Math.max(peak, Math.abs(samples[n]));
  for (let n = 0; n < samples.length; n++) count += Math.abs(samples[n]) > limits.CLIPPED_LEVEL * peak ? 1 : 0;
  return count / samples.length;
}

function roomDb(room) {
  return percentile(levels(voiceBand(room)).filter((db) => db > pitch.SILENCE_DBFS), limits.ROOM_PERCENTILE);
}

/** The level before and after the voice, or NaN if there is too little of that. */
function pauseDb({ level, f0Hz, periodicity, seeds, span, levelDb }) {
  const beyond = (t, start, stop) => t < start - quality.PAUSE_REACH || t >= stop + quality.PAUSE_REACH;
  const seeded = [seeds.indexOf(true), seeds.lastIndexOf(true) + 1];
  const pauses = level.filter((db, t) => {
    const formless = periodicity[t] < quality.FORMLESS_PERIODICITY || isMainsPitch(f0Hz[t]);
    const isPause = beyond(t, ...span) || (beyond(t, ...seeded) && formless && db < levelDb - quality.PAUSE_MARGIN_DB);
    return isPause && db > pitch.SILENCE_DBFS;
  });
  return pauses.length < frames(limits.MIN_PAUSE_S) ? NaN : percentile(pauses, quality.PAUSE_PERCENTILE);
}

/** Where a headset or a codec cuts the spectrum off: at a cliff with nothing beyond it. */
function bandwidthHz(samples, rate) {
  const level = spectrumDb(samples, rate);
  const beyond = [...level];
  for (let n = level.length - 2; n >= 0; n--) beyond[n] = Math.max(level[n], beyond[n + 1]);
  const firstBelow = (db) => beyond.findIndex((value) => value < db) * channel.STEP_HZ;
  let foot;
  for (let edge = channel.LOWEST_EDGE_HZ / channel.STEP_HZ; edge * channel.FOOT < level.length - 1; edge++) {
    foot = Math.ceil(edge * channel.FOOT);
    const shelf = mean(level.slice(edge * channel.SHELF_FROM, edge * channel.SHELF_TO));
    if (shelf - beyond[foot] >= channel.CLIFF_DB && beyond[foot] <= -channel.FOOT_BELOW_PEAK_DB) {
      return firstBelow(shelf - channel.CLIFF_DB / 2);
    }
  }
  return beyond[Math.floor(0.9 * foot)] < -channel.EMPTY_BELOW_PEAK_DB ? firstBelow(-channel.EMPTY_BELOW_PEAK_DB) : rate / 2;
}

function spectrumDb(samples, rate) {
  const length = Math.round(channel.FRAME_S * rate);
  const window = new Float64Array(length).map((_, n) => Math.sin((Math.PI * n) / (length - 1)) ** 6);
  const spectra = powerSpectra(samples, window, Math.max(1, Math.floor((samples.length - length) / (channel.FRAMES - 1))));
  const typical = spectra[0].map((_, k) => percentile(spectra.map((power) => power[k]), 75));
  const bin = (step) => Math.round((step * channel.STEP_HZ * 2 * (typical.length - 1)) / rate);
  const pooled = series(Math.ceil(rate / 2 / channel.STEP_HZ), (step) => mean(typical.subarray(bin(step), bin(step + 1))));
  const smooth = sliding(pooled, channel.SMOOTHING_REACH, mean);
  const peak = Math.max(...smooth.slice(100 / channel.STEP_HZ));
  return smooth.map((power) => decibels((power + 1e-30) / peak));
}
