// Recording a take, and seeing it safely to the server.
import { browser, device } from "./device.js";
import * as outbox from "./outbox.js";
import { withRetries } from "./retries.js";
import { Problem, wordsFor } from "./problems.js";
import { guidedRecording } from "./recording.js";
import { button, show } from "./screens.js";
import * as server from "./server.js";
import { wav } from "./wav.js";
import { say } from "./words.js";

const ROOM_LASTS_MS = 5 * 60_000;
// No later try can succeed. Anything else leaves the recording in the outbox.
const NEVER_ACCEPTED = ["out-of-step", "unusable"];

let room;

export const stepOf = ({ number, of }) => say("collect.take", { number, count: of });

const knowsRoom = () => Boolean(room) && Date.now() < room.until;

/** Put the visit's next take in the outbox. Resolves to false if the person goes back. Call it from a tap. */
export async function record({ handle, visit }) {
  const { task, take } = visit.take;
  for (;;) {
    try {
      const details = { task: task.name, seconds: task.seconds, passage: task.text, step: stepOf(visit.take) };
      const sounds = await guidedRecording({ ...details, room: knowsRoom() ? room.sound : undefined });
      if (!sounds) return false;
      if (sounds.room !== room?.sound) room = { sound: sounds.room, until: Date.now() + ROOM_LASTS_MS };
      const label = { key: crypto.randomUUID(), visit: visit.name, task: task.name, take, device: await device(), browser: browser() };
      label.gain_control = sounds.notes.some(({ name }) => name === "gain-control");
      // Not blobs, which Safari's private windows will not store.
      const [audio, heard] = await Promise.all([sounds.take, sounds.room].map((sound) => wav(sound).arrayBuffer()));
      await outbox.put({ handle, link: server.link, label, recordedAt: Date.now(), audio, room: heard });
      return true;
    } catch (problem) {
      room = undefined;
      const actions = [button("again", "button.again"), button("back", "button.back")];
      if ((await show("problem", { slots: { ...wordsFor(problem), actions } })) === "back") return false;
    }
  }
}

/** Send what waits in this person's outbox. Resolves to the last receipt, if there is one. */
export async function deliver(handle) {
  let receipt;
  for (const attempt of await outbox.waiting((one) => one.handle === handle)) {
    try {
      receipt = await withRetries("collect.sending", (signal) => server.send(attempt, signal));
      await outbox.remove(attempt);
    } catch (problem) {
      if (!NEVER_ACCEPTED.includes(problem.code)) throw problem;
      receipt = undefined;
      await outbox.remove(attempt);
      const slots = { title: say("collect.unsent.dropped.title"), advice: say("collect.unsent.dropped.advice") };
      await show("problem", { slots: { ...slots, actions: button("on", "button.continue") } });
    }
  }
  return receipt;
}

/** Say what came of an attempt. Resolves when the person is ready to record the visit's `next` take. */
export function report({ verdict, refusal, again }, next) {
  const step = stepOf(next);
  if (again) {
    if (verdict === "noisy") room = undefined; // the advice is to move to another
    return show("problem", { step, slots: { ...wordsFor(new Problem(refusal)), actions: button("again", "button.again") } });
  }
  const advice = refusal ? say("collect.saved.enough") : "";
  const slots = { title: say("collect.saved.title"), advice, more: say("collect.later") };
  return show("notice", { step, slots: { ...slots, actions: button("next", "collect.saved.next") } });
}
