// Scoring on the server that sent this page.
import { Problem } from "./problems.js";
import { call } from "./requests.js";
import { wav } from "./wav.js";

export const uploads = true;

let token;

/** The model's description, or null if the server only measures. */
export async function prepare(signal) {
  await signIn(signal);
  const { ok, body } = await call("api/model", { signal });
  if (!ok && body.reason !== "no-model") throw new Problem(body.reason);
  return ok ? body : null;
}

/** The server refuses if `model`, to which the person agreed, is no longer its own. */
export async function score({ takes, ...only }, { model, severity, signal }) {
  const form = new FormData();
  // A file's own name may say whose voice it is.
  for (const { task, file, take } of takes ?? [only]) form.append(task ?? "audio", file ?? wav(take), "voice");
  // The server takes one room for all. Where a visit has several, each take has already passed in its own.
  const [room, ...otherRooms] = new Set((takes ?? [only]).map((one) => one.room));
  if (room && !otherRooms.length) form.append("room", wav(room), "room");
  if (severity !== undefined) form.append("severity", severity);
  form.append("model", model?.id ?? "none");
  if (token) await signIn(signal);
  const { body } = await call("api/report", { method: "POST", body: form, signal });
  if (!body.advice) throw new Problem(body.reason, body.message);
  return body;
}

/** Has the server set its cookie, or renew it. Safari would keep one written here for only a week. */
async function signIn(signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const { ok } = await call("session", { method: "POST", headers, signal });
  if (!ok) return;
  token = undefined;
  // The manifest now carries the token, for an app on the home screen, which has cookies of its own.
  const manifest = document.querySelector("link[rel=manifest]");
  manifest.replaceWith(manifest.cloneNode());
}

/** Out of the address, so that it is in no printout. */
function takeToken() {
  const [, given] = location.hash.match(/^#token=([\w.~-]+)$/) ?? [];
  if (!given) return;
  token = given;
  history.replaceState(history.state, "", location.pathname);
}

takeToken();
window.addEventListener("hashchange", takeToken);
