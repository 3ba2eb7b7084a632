// Running the site's ONNX graphs.
import { env, InferenceSession, Tensor } from "./onnxruntime.js";
import { Problem } from "./problems.js";
import settings from "./settings.js";

const sessions = {};

/** Fails unless it is the very file that these settings were written with: an upload may be half done. */
export async function checkedFile(name) {
  const options = { integrity: settings.digests[name] };
  return fetch(name, options).catch(() => fetch(name, { ...options, cache: "reload" }));
}

export async function openGraphs() {
  env.wasm.numThreads = 1; // threads need headers that static hosts do not send
  env.wasm.wasmPaths = { wasm: new URL("onnxruntime.wasm", import.meta.url).href };
  const names = Object.keys(settings.digests).filter((name) => name.endsWith(".onnx"));
  const graphs = await Promise.all(names.map(async (name) => (await checkedFile(name)).arrayBuffer()));
  // The optimiser breaks the voice graph.
  const options = { graphOptimizationLevel: "disabled", logSeverityLevel: 3 };
  for (const [n, name] of names.entries()) sessions[name] = await InferenceSession.create(graphs[n], options);
}

export const integer = (value, shape = []) => new Tensor("int64", [BigInt(value)], shape);
export const floats = (values, shape) => new Tensor("float32", Float32Array.from(values), shape);

/** An input is a tensor or a Float32Array. An output is a number or a flat array of numbers. */
export async function run(graph, inputs) {
  const tensor = (value) => (value instanceof Tensor ? value : new Tensor("float32", value));
  const plain = ({ dims, type, data }) => (!dims.length ? Number(data[0]) : type === "int64" ? Array.from(data, Number) : data);
  return mapped(await sessions[`${graph}.onnx`].run(mapped(inputs, tensor)), plain);
}

export async function resampled(samples, source, target) {
  if (!settings.rates.includes(source)) throw new Problem("unsupported-rate");
  if (source === target) return samples;
  const outputs = await run("resampler", { samples, source: integer(source, [1]), target: integer(target, [1]) });
  return outputs.resampled.length ? outputs.resampled : new Float32Array(1);
}

const mapped = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
