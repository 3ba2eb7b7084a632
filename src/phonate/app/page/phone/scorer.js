// Scoring on the phone. Nothing here can send a sample anywhere.
import { analyse, features, measure, microphoneOf } from "./analysis.js";
import { answer } from "./calibrations.js";
import { decode } from "./decode.js";
import { checkedFile, floats, openGraphs, run } from "./graphs.js";
import { Problem } from "./problems.js";
import settings from "./settings.js";

export const uploads = false;

const TOLERANCE = 0.02;
const { model } = settings;

export async function prepare() {
  await openGraphs();
  await selfTest();
  return model;
}

/** Resolves to the server's report, with the main measures only. */
export async function score({ file, take, room }, { severity }) {
  await new Promise((resolve) => setTimeout(resolve, 20)); // lets the waiting screen be drawn
  const sound = file ? await microphoneOf(await decode(file)) : take;
  const voice = await analyse(sound, room);
  const usesVoice = await voiceCounts(severity);
  const refusal = voice.fault ?? refusalByModel(voice, usesVoice);
  const advice = { refusal, notes: voice.fault ? [] : voice.notes };
  if (refusal) return { model, advice, screening: { result: "refused", score: null, reason: settings.reasons[refusal] } };
  const screening = await screen(sound, voice, severity, usesVoice);
  return { model, advice, screening, uses_voice: usesVoice, ...(await measure(sound, voice)) };
}

// This and `screen` take the steps of Python's `Model.decide`.
function refusalByModel(voice, usesVoice) {
  if (voice.bandwidth_hz < settings.leastBandwidthHz) return "narrow-band";
  return usesVoice && voice.echo > settings.maxEcho ? "echo" : undefined;
}

async function screen(sound, voice, severity, usesVoice) {
  const familiar = !usesVoice || timbreDistance(voice.timbre) <= settings.timbre.limit;
  const margins = familiar ? await marginsOf(await rowOf(sound, voice, severity)) : [NaN];
  if (!margins.every(Number.isFinite)) return { result: "inconclusive", score: null, reason: "unfamiliar-voice" };
  return { ...answer(model.outcome, margins, settings.calibration), reason: null };
}

/** As Python's `Model.uses_voice`. */
async function voiceCounts(severity) {
  if (!model.uses_voice || !model.method.endsWith("+severity")) return model.uses_voice;
  const at = async (total) => (await marginsOf([...Array(settings.featureCount).fill(0), total]))[0];
  return (await at(severity)) === (await at(severity + 1e-4 * Math.max(1, Math.abs(severity))));
}

function timbreDistance(timbre) {
  const { centre, whitening } = settings.timbre;
  const along = (axis) => whitening.reduce((sum, row, n) => sum + (timbre[n] - centre[n]) * row[axis], 0);
  return Math.hypot(...centre.map((_, axis) => along(axis)));
}

const rowOf = async (sound, voice, severity) => [...(await features(sound, voice)), ...(model.severity ? [severity] : [])];

const marginsOf = async (row) => [...(await run("model", { features: floats(row, [1, row.length]) })).margin];

/** Some browsers' WebAssembly computes wrongly. This also warms the code, which browsers optimise once it has run. */
async function selfTest() {
  const expected = await (await checkedFile("self-test.json")).json();
  const samples = new Float32Array(await (await checkedFile("self-test.bin")).arrayBuffer());
  const sound = { samples, rate: expected.rate };
  const voice = await analyse(sound, sound);
  await measure(sound, voice);
  const gate = [voice.voice_s, voice.level_dbfs, voice.echo, ...voice.timbre];
  const found = [...gate, ...(await marginsOf(expected.row)), ...(await rowOf(sound, voice, expected.row.at(-1)))];
  const agrees = (value, n) => Math.abs(found[n] - value) <= TOLERANCE * (1 + Math.abs(value));
  if (![...expected.gate, ...expected.margins, ...expected.row].every(agrees)) throw new Problem("miscalculates");
}
