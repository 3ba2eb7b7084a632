// Scoring on the phone. Nothing here can send a sample anywhere.
import { decode } from "./decode.js";
import { refusal } from "./gate.js";
import { env, InferenceSession, Tensor } from "./onnxruntime.js";
import settings from "./settings.js";
import { findVoice } from "./voice.js";

export const uploads = false;

const WARM_UP = { rate: 48000, seconds: 2, f0Hz: 130 };
let session;

export async function prepare() {
  env.wasm.numThreads = 1; // threads need headers that static hosts do not send
  env.wasm.wasmPaths = { wasm: new URL("onnxruntime.wasm", import.meta.url).href };
  session = await InferenceSession.create("model.onnx");
  // Browsers optimise code once it has run, so a made-up sound goes first.
  const { rate, seconds, f0Hz } = WARM_UP;
  const samples = new Float32Array(rate * seconds).map((_, n) => (((n * f0Hz) / rate) % 1) - 0.5);
  refusal({ samples, rate }, { samples, rate });
  await run({ samples, rate }, 0);
  return settings.model;
}

export async function score({ file, vowel, room }, severity) {
  const sound = file ? await decode(file) : vowel;
  await new Promise((resolve) => setTimeout(resolve, 20)); // lets the waiting screen be drawn
  return { screening: await screen(sound, room, severity) };
}

async function screen(sound, room, severity) {
  const voice = findVoice(sound);
  const reason = refusal(sound, room, voice);
  if (reason) return { result: "refused", score: null, reason };
  const { margin, distance } = await run(sound, severity);
  const familiar = distance <= settings.farthest && voicedShare(sound, voice) >= settings.leastVoicedShare;
  if (!(familiar && Number.isFinite(margin))) {
    return { result: "inconclusive", score: null, reason: "unfamiliar-voice" };
  }
  const { slope, intercept, cutoff } = settings.calibration;
  const result = margin > cutoff ? "flagged" : "not-flagged";
  return { result, score: 1 / (1 + Math.exp(-(slope * margin + intercept))), reason: null };
}

/** As Python's Recipe.voiced_share. */
function voicedShare({ samples, rate }, { span }) {
  const heardS = Math.min(settings.windowS, samples.length / rate);
  const [startS, stopS] = span.map((frame) => frame / settings.pitch.FRAME_RATE_HZ);
  return (Math.min(stopS, heardS) - startS) / heardS;
}

async function run({ samples, rate }, severity) {
  const inputs = { samples: new Tensor("float32", samples), rate: new Tensor("int64", [BigInt(rate)]) };
  if (settings.model.severity) inputs.severity = new Tensor("float32", [severity]);
  const { margin, distance } = await session.run(inputs);
  return { margin: margin.data[0], distance: distance.data[0] };
}
