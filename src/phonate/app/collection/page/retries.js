// Calls to the server that wait out a lost connection, a restart or a full disk.
import * as outbox from "./outbox.js";
import { Problem, wordsFor } from "./problems.js";
import { button, html, show, whileWorking } from "./screens.js";
import { contact, link, withdraw } from "./server.js";
import { knows, say, sayRichly } from "./words.js";

const TRANSIENT = ["offline", "no-answer", "too-slow", "busy"];
const PERSISTENT = ["disk-full", "too-large"];
const UNNOTICED_MS = 400;

/** Resolves to what `work(signal)` does. A noticeable wait shows the words under `key`. */
export async function withRetries(key, work) {
  for (let delay = UNNOTICED_MS; ; delay = 0) {
    try {
      return await showingAnyWait(key, work, delay);
    } catch (problem) {
      if (![...TRANSIENT, ...PERSISTENT].includes(problem.code)) throw problem;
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
  const actions = [button("again", "button.again")];
  const aside = [];
  if ((await outbox.waiting((attempt) => attempt.link === link)).length) {
    const [key, style] = outbox.outlastsPage() ? ["on-phone", {}] : ["in-page", { class: "notice" }];
    aside.push(html("p", style, sayRichly(`collect.unsent.${key}`)));
  }
  // These may last for days. Only the study team can end them, and they must not stand between a person and leaving.
  const isPersistent = PERSISTENT.includes(problem.code);
  const more = isPersistent && contact ? say("collect.contact", { contact }) : "";
  if (isPersistent) actions.push(button("leave", "collect.leave.button"));
  if ((await show("problem", { slots: { ...words, aside, more, actions } })) === "leave") await offerToLeave();
}

/** Rejects with the problem "withdrawn" if the person leaves, as any later call would. */
export async function offerToLeave() {
  // Staying comes last, where the button that led here was, so that repeated taps on one spot erase nothing.
  const actions = [button("erase", "collect.leave.confirm"), button("back", "collect.leave.stay")];
  const choice = await show("notice", { slots: { title: say("collect.leave.title"), advice: say("collect.leave.advice"), actions } });
  if (choice !== "erase") return;
  await withRetries("collect.saving", withdraw);
  throw new Problem("withdrawn");
}

async function showingAnyWait(key, work, delay) {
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
