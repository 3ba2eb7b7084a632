// The study's server, as the holder of this page's link may call it. The link stays in the address, so that a
// reload or a bookmark opens the same visits.
import { Problem } from "./problems.js";
import { call } from "./requests.js";

export const link = location.hash.match(/^#link=([\w-]+)/)?.[1] ?? "";
window.addEventListener("hashchange", () => location.reload());

/** Whom to ask, once the server has said. */
export let contact;

async function request(method, path, signal, body) {
  const headers = { Authorization: `Bearer ${link}` };
  const answer = await call(`participant${path}`, { method, headers, body, signal });
  if (!answer.ok) throw new Problem(answer.body.reason);
  contact = answer.body.contact ?? contact;
  return answer.body;
}

export const state = (signal) => request("GET", "", signal);

export function consent(version, signal) {
  return request("PUT", "/consent", signal, JSON.stringify({ version, utc_offset_min: -new Date().getTimezoneOffset() }));
}

export function answer(visit, answers, signal) {
  return request("PUT", `/answers?${new URLSearchParams({ visit })}`, signal, JSON.stringify(answers));
}

/** Resolves to its receipt once it is on the server's disk. To send it twice does no harm. */
export function send({ label, recordedAt, audio, room }, signal) {
  const form = new FormData();
  form.append("audio", new Blob([audio]), "voice");
  form.append("room", new Blob([room]), "room");
  const query = new URLSearchParams({ ...label, waited_s: Math.max(0, (Date.now() - recordedAt) / 1000) });
  return request("PUT", `/attempts?${query}`, signal, form);
}

export const withdraw = (signal) => request("DELETE", "", signal);
