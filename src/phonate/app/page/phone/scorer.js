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

/** Of one sound, or of a visit's `takes`, each with its `task`. Resolves to the server's report, with the main measures only. */
export async function score({ takes, ...only }, { severity }) {
  await new Promise((resolve) => setTimeout(resolve, 20)); // lets the waiting screen be drawn
  const usesVoice = await voiceCounts(severity);
  const every = [];
  for (const take of takes ?? [only]) every.push(await measuredTake(take, usesVoice));
  const used = every.filter(({ values }) => values);
  const refusal = used.length ? undefined : every.find((one) => one.refusal)?.refusal;
  const advice = { refusal, notes: (used.length ? used : every).flatMap(({ voice }) => (voice.fault ? [] : voice.notes)) };
  if (refusal) return { model, advice, screening: { result: "refused", score: null, reason: settings.reasons[refusal] } };
  if (used.length && used.length < settings.tasks.length) advice.notes.unshift({ name: "fewer-tasks" });
  const screening = screen(used.length ? await marginsOf(rowOf(used, severity)) : [NaN]);
  const vowel = (used.length ? used : every).find(({ task }) => task.kind === "vowel");
  return { model, advice, screening, uses_voice: usesVoice, ...(vowel && (await measure(vowel.sound, vowel.voice))) };
}

/** As Python's `take_of`. A take with neither `values` nor a `refusal` is unfamiliar. */
async function measuredTake({ task: name, file, take, room }, usesVoice) {
  const task = settings.tasks.find((one) => one.name === name) ?? settings.tasks[0];
  const sound = file ? await microphoneOf(await decode(file)) : take;
  const voice = await analyse(task, sound, room);
  const refusal = voice.fault ?? refusalByModel(task, voice, usesVoice);
  const familiar = !usesVoice || !task.timbre || timbreDistance(task.timbre, voice.timbre) <= task.timbre.limit;
  return { task, sound, voice, refusal, values: !refusal && familiar && (await features(task, sound, voice)) };
}

function refusalByModel(task, voice, usesVoice) {
  if (voice.bandwidth_hz < task.leastBandwidthHz) return "narrow-band";
  return usesVoice && voice.echo > task.maxEcho ? "echo" : undefined;
}

function screen(margins) {
  if (!margins.every(Number.isFinite)) return { result: "inconclusive", score: null, reason: "unfamiliar-voice" };
  return { ...answer(model.outcome, margins, settings.calibration), reason: null };
}

/** As Python's `Model.uses_voice`. */
async function voiceCounts(severity) {
  if (!model.uses_voice || !model.method.endsWith("+severity")) return model.uses_voice;
  const at = async (total) => (await marginsOf([...Array(settings.featureCount).fill(0), total]))[0];
  return (await at(severity)) === (await at(severity + 1e-4 * Math.max(1, Math.abs(severity))));
}

function timbreDistance({ centre, whitening }, timbre) {
  const along = (axis) => whitening.reduce((sum, row, n) => sum + (timbre[n] - centre[n]) * row[axis], 0);
  return Math.hypot(...centre.map((_, axis) => along(axis)));
}

/** As Python's `visit_row`, for at most one take of each task. */
function rowOf(takes, severity) {
  const valuesOf = (task) => [...(takes.find((one) => one.task === task)?.values ?? task.columns.map(() => NaN))];
  return [...settings.tasks.flatMap(valuesOf), ...(model.severity ? [severity] : [])];
}

const marginsOf = async (row) => [...(await run("model", { features: floats(row, [1, row.length]) })).margin];

/** Some browsers' WebAssembly computes wrongly. This also warms the code, which browsers optimise once it has run. */
async function selfTest() {
  const expected = await (await checkedFile("self-test.json")).json();
  const analysed = async (task) => {
    const samples = new Float32Array(await (await checkedFile(`self-test-${task.kind}.bin`)).arrayBuffer());
    const sound = { samples, rate: task.kind === "vowel" ? expected.rate : settings.limits.RATE_HZ };
    return { task, sound, voice: await analyse(task, sound, sound) };
  };
  const takes = [];
  for (const task of settings.tasks) takes.push(await analysed(task));
  for (const take of takes) take.values = await features(take.task, take.sound, take.voice);
  const { sound, voice } = takes.find(({ task }) => task.kind === "vowel") ?? (await analysed({ kind: "vowel", faults: [], notes: [] }));
  await measure(sound, voice);
  const gate = [voice.voice_s, voice.level_dbfs, voice.echo, ...voice.timbre];
  const found = [...gate, ...(await marginsOf(expected.row)), ...rowOf(takes, expected.row.at(-1))];
  const agrees = (value, n) => Math.abs(found[n] - value) <= TOLERANCE * (1 + Math.abs(value));
  if (![...expected.gate, ...expected.margins, ...expected.row].every(agrees)) throw new Problem("miscalculates");
}
