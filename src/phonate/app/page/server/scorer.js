// Scoring on the server that sent this page.
import { Problem } from "./problems.js";
import settings from "./settings.js";

export const uploads = true;

const PATIENCE_MS = 200_000; // a little over the server's own limit
const YEAR_S = 365 * 24 * 3600;

/** The model's description, or null if the server only measures. */
export async function prepare() {
  const { response, body } = await call("api/model");
  if (!response.ok && body.reason !== "no-model") throw new Problem(body.reason);
  return response.ok ? body : null;
}

export async function score({ file, vowel, room }, { severity }) {
  const form = new FormData();
  // A file's own name may say whose voice it is.
  form.append("audio", file ?? wav(vowel), "voice");
  if (room) form.append("room", wav(room), "room");
  if (severity !== undefined) form.append("severity", severity);
  const { body } = await call("api/report", { method: "POST", body: form });
  if (!body.measurement) throw new Problem(body.reason, body.message);
  return body;
}

async function call(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout?.(PATIENCE_MS) });
    const fromProxy = !response.ok && !response.headers.get("Content-Type")?.includes("json");
    if (fromProxy) return { response, body: { reason: response.status === 413 ? "too-large" : "busy" } };
    return { response, body: await response.json() };
  } catch {
    throw new Problem("offline");
  }
}

/** The samples exactly, as a mono WAV of 32-bit floats. */
function wav({ samples, rate }) {
  const [float, channels, bytes] = [3, 1, 4];
  const header = [
    "RIFF", Uint32Array.of(36 + samples.byteLength), "WAVE",
    "fmt ", Uint32Array.of(16), Uint16Array.of(float, channels), Uint32Array.of(rate, rate * bytes),
    Uint16Array.of(bytes, 8 * bytes),
    "data", Uint32Array.of(samples.byteLength),
  ];
  return new Blob([...header, samples], { type: "audio/wav" });
}

/** From the link into a cookie, so that it is in no printout and an installed app still has it. */
function keepToken() {
  const [, token] = location.hash.match(/^#token=([\w.~-]+)$/) ?? [];
  if (!token) return false;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${settings.tokenCookie}=${token}; SameSite=Strict; Max-Age=${YEAR_S}${secure}`;
  history.replaceState(null, "", location.pathname);
  return true;
}

keepToken();
window.addEventListener("hashchange", () => keepToken() && location.reload());
