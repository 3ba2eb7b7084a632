// Calls to the server that wait out a lost connection, a restart or a full disk.
import * as outbox from "./outbox.js";
import { Problem, wordsFor } from "./problems.js";
import { button, show, whileWorking } from "./screens.js";
import { link, withdraw } from "./server.js";
import { knows, say } from "./words.js";

const PASSING = ["offline", "no-answer", "too-slow", "busy"];
const LASTING = ["disk-full", "too-large"];
const UNNOTICED_MS = 400;

/** Resolves to what `work(signal)` does. A noticeable wait shows the words under `key`. */
export async function patiently(key, work) {
  for (let delay = UNNOTICED_MS; ; delay = 0) {
    try {
      return await attempt(key, work, delay);
    } catch (problem) {
      if (![...PASSING, ...LASTING].includes(problem.code)) throw problem;
      const listening = new AbortController();
      const online = new Promise((resolve) => window.addEventListener("online", resolve, { signal: listening.signal }));
      await Promise.race([explain(problem), online]);
      listening.abort();
    }
  }
}

/** Say what went wrong and what has become of any unsent recording. Resolves when the person tries again. */
export async function explain(problem) {
  const own = `collect.problem.${problem.code}`;
  const words = knows(`${own}.title`) ? { title: say(`${own}.title`), advice: say(`${own}.advice`) } : wordsFor(problem);
  const unsent = await outbox.waiting((attempt) => attempt.link === link);
  const more = unsent.length ? say(`collect.unsent.${outbox.outlastsPage() ? "on-phone" : "in-page"}`) : "";
  const actions = [button("again", "button.again")];
  // These may last for days, and must not stand between a person and leaving.
  if (LASTING.includes(problem.code)) actions.push(button("leave", "collect.leave.button"));
  if ((await show("problem", { slots: { ...words, more, actions } })) === "leave") await offerToLeave();
}

/** Rejects with the problem "withdrawn" if the person leaves, as any later call would. */
export async function offerToLeave() {
  // Staying comes last, where the button that led here was, so that repeated taps on one spot erase nothing.
  const actions = [button("erase", "collect.leave.confirm"), button("back", "collect.leave.stay")];
  const choice = await show("notice", { slots: { title: say("collect.leave.title"), advice: say("collect.leave.advice"), actions } });
  if (choice !== "erase") return;
  await patiently("collect.saving", withdraw);
  throw new Problem("withdrawn");
}

async function attempt(key, work, delay) {
  const stop = new AbortController();
  const working = work(stop.signal);
  const slow = Symbol();
  const early = await Promise.race([working, new Promise((resolve) => setTimeout(resolve, delay, slow))]);
  if (early !== slow) return early;
  return whileWorking(key, (signal) => {
    signal.addEventListener("abort", () => stop.abort());
    return working;
  });
}
