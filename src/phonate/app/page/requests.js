// Calling the server that sent this page.
import { Problem } from "./problems.js";

const TIMEOUT_MS = 200_000; // a little over the server's own limit

/** Resolves to `{ ok, body }`, where an error's body has a `reason`. `options` are those of `fetch`. */
export async function call(address, { signal, ...options } = {}) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  signal?.addEventListener("abort", () => request.abort());
  try {
    const response = await fetch(address, { ...options, signal: request.signal });
    const fromProxy = !response.ok && !response.headers.get("Content-Type")?.includes("json");
    if (fromProxy) return { ok: false, body: { reason: response.status === 413 ? "too-large" : "busy" } };
    return { ok: response.ok, body: await response.json() };
  } catch {
    throw new Problem(request.signal.aborted ? "no-answer" : "offline");
  } finally {
    clearTimeout(timer);
  }
}
