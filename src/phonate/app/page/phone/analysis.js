// What the graphs make of a sound, which is `{ samples, rate }`.
import { floats, integer, resampled, run } from "./graphs.js";
import settings from "./settings.js";

const { FRAME_RATE_HZ, RATE_HZ } = settings.limits;

/** The channel that sounds most like a microphone, with its number if the channels differ. */
export async function microphoneOf({ channels, rate }) {
  const [first, ...others] = channels;
  if (others.every((other) => other.every((sample, n) => sample === first[n]))) return { samples: first, rate };
  const merits = [];
  for (const samples of channels) merits.push((await run("microphone", { samples, rate: integer(rate) })).merit);
  const best = merits.indexOf(Math.max(...merits));
  return { samples: channels[best], rate, channel: best + 1 };
}

/** The outputs of the `task`'s graph, and its `band`. `room` is the same place with nobody speaking. */
export async function analyse(task, sound, room) {
  const inputs = async ({ samples, rate }) => ({ samples, band: await resampled(samples, rate, RATE_HZ) });
  const heard = room ? await run("room", await inputs(room)) : { room_dbfs: NaN, room_too_loud: 0 };
  const { samples, band } = await inputs(sound);
  const voice = await run(task.kind === "vowel" ? "voice" : task.kind, {
    samples,
    band,
    rate: integer(sound.rate),
    room_dbfs: floats([heard.room_dbfs], []),
    room_too_loud: floats([heard.room_too_loud], []),
  });
  const notes = task.notes.map((name, n) => ({ name, number: voice.notes[n] })).filter(({ number }) => !Number.isNaN(number));
  if (sound.channel) notes.unshift({ name: "channel", number: sound.channel });
  const fault = task.faults[voice.fault];
  return { ...voice, band, notes, fault: fault === "wrong-task" ? `${settings.kinds[voice.heard]}-for-${task.kind}` : fault };
}

/** The main measures and the pitch trace, in the form of the server's report. */
export async function measure({ rate }, { band, hum, f0_hz, weights, voice_s }) {
  const { f0_hz_median: median, ...others } = await run("measures", { band, hum, f0_hz, weights });
  const pitches = Array.from(f0_hz, (hz) => hz || null);
  const voiced = pitches.slice(pitches.findIndex(Boolean), pitches.findLastIndex(Boolean) + 1);
  return {
    measurement: { result: "usable", recording: { voice_s, rate }, measures: { f0_hz: median, ...others } },
    pitch: { step_s: 1 / FRAME_RATE_HZ, f0_hz: voiced },
  };
}

/** The values that the model takes of a voice. */
export async function features(task, sound, voice) {
  const recipe = settings.mfcc;
  if (!recipe) return task.columns.map((column) => voice.features[column]);
  const take = (await withoutHum(sound, voice)).subarray(...longestTake(voice, sound.rate, recipe));
  return (await run("mfcc", { samples: await resampled(take, sound.rate, recipe.rate) })).features;
}

async function withoutHum({ samples, rate }, voice) {
  const hum = voice.hum.some(Boolean) ? await resampled(voice.hum, RATE_HZ, rate) : undefined;
  if (!hum && !voice.offset) return samples;
  return samples.map((sample, n) => sample - voice.offset - (hum?.[n] ?? 0));
}

/** Its first sample and the one after its last, with as much quiet as `features/preparation.py` leaves. */
function longestTake({ takes, surroundings }, rate, { trim, window_s: windowS, least_voiced_share: leastShare }) {
  let at = 0;
  for (let n = 2; n < takes.length; n += 2) if (takes[n + 1] - takes[n] > takes[at + 1] - takes[at]) at = n;
  const [[start, stop], [from, to]] = [takes, surroundings].map((edges) => edges.slice(at, at + 2));
  if (trim === "take") return [start, stop];
  const heard = Math.min(windowS * rate, to - from);
  if (Math.max(0, Math.min(stop, from + heard) - start) / heard >= leastShare) return [from, to];
  const quiet = Math.trunc(((1 - leastShare) * Math.min(windowS * rate, stop - start)) / 2);
  return [Math.max(from, start - quiet), stop];
}
