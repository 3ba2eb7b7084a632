// The way through a study. The server knows how far the person has come, so each step begins from its `state`.
import * as outbox from "./outbox.js";
import { explain, offerToLeave, withRetries } from "./retries.js";
import { ask, BACK } from "./questions.js";
import { button, html, show } from "./screens.js";
import * as server from "./server.js";
import * as takes from "./takes.js";
import { language, say, sayRichly } from "./words.js";

const save = (work) => withRetries("collect.saving", work);
const load = () => withRetries("loading", server.state);

function showConsent({ title, contact, consent, consented, has_taken_part }) {
  // Within a paragraph, a line break is kept only before an item of a list.
  const text = consent.text.split(/\n\s*\n/).map((part) => html("p", {}, part.replace(/\n(?!\s*([-•*]|\d+[.)])\s)/g, " ")));
  const request = say(`collect.consent.${has_taken_part ? "changed" : "read"}`);
  const when = { asking: !consented, given: consented };
  return show("consent", { first: !consented, when, slots: { title, request, text }, values: { contact, version: consent.version } });
}

async function askConsent(state) {
  if ((await showConsent(state)) === "agree") return save((signal) => server.consent(state.consent.version, signal));
  const actions = [button("back", "button.back"), ...(state.has_taken_part ? [button("leave", "collect.leave.button")] : [])];
  const slots = { title: say("collect.consent.declined"), advice: say("collect.consent.declined-advice"), actions };
  if ((await show("notice", { slots })) === "leave") await offerToLeave();
  return load();
}

function showHome({ title, visit, next_day }) {
  const about = button("about", "collect.about");
  if (visit) {
    const begin = button("begin", `collect.visit.${visit.begun ? "resume" : "begin"}`);
    const step = visit.of > 1 ? say("collect.visit.number", { number: visit.number, count: visit.of }) : "";
    const slots = { title, advice: say("collect.visit.advice"), actions: [begin, about] };
    return show("notice", { first: true, step, slots });
  }
  about.classList.add("plain");
  const date = next_day && new Date(`${next_day}T12:00`).toLocaleDateString(language, { dateStyle: "full" });
  const more = date ? sayRichly("collect.visit.next", { date }) : say("collect.visit.last");
  return show("notice", { first: true, slots: { title: say("collect.visit.done"), advice: say("collect.visit.saved"), more, actions: about } });
}

/** The questions from the first that is unanswered. Resolves when the microphone is wanted, or to nothing on Back. */
async function prepare({ visit: { name } }) {
  let state = await save((signal) => server.answer(name, {}, signal));
  const { prompts, answers } = state.visit;
  let position = prompts.findIndex((prompt) => !Object.hasOwn(answers, prompt.name));
  if (position < 0) position = prompts.length;
  while (position >= 0) {
    const prompt = prompts[position];
    if (!prompt) {
      if ((await show("microphone", { step: takes.stepOf(state.visit.take), when: { back: true } })) === "record") return state;
      position--;
      continue;
    }
    const step = say("collect.question", { number: position + 1, count: prompts.length });
    const answer = await ask(prompt, state.visit.answers[prompt.name], step);
    if (answer !== BACK) state = await save((signal) => server.answer(name, { [prompt.name]: answer }, signal));
    position += answer === BACK ? -1 : 1;
  }
  return undefined;
}

/** Send what waits, and record the visit's other takes for as long as the person goes on. */
async function goOn(state) {
  const visit = state.visit?.name;
  for (;;) {
    const receipt = await takes.deliver(state.handle);
    if (!receipt) return;
    state = await load();
    if (!state.visit) return;
    if (!state.visit.begun || state.visit.name !== visit) {
      // Another visit is open already, so the home screen will not say that this one was saved.
      const slots = { title: say("collect.visit.done"), advice: say("collect.visit.saved") };
      return show("notice", { slots: { ...slots, actions: button("on", "button.continue") } });
    }
    await takes.report(receipt, state.visit.take);
    if (!(await takes.record(state))) return;
  }
}

async function takePart() {
  let state = await load();
  if ((await outbox.waiting(({ handle }) => handle === state.handle)).length) return goOn(state);
  while (!state.consented) state = await askConsent(state);
  if ((await showHome(state)) === "about") {
    if ((await showConsent(state)) === "leave") await offerToLeave();
    return;
  }
  const ready = await prepare(state);
  if (ready && (await takes.record(ready))) await goOn(ready);
}

// So that a reload without a connection still shows what became of an unsent recording.
navigator.serviceWorker?.register("service-worker.js").catch(() => {});
for (;;) {
  try {
    await takePart();
  } catch (problem) {
    if (problem.code === "withdrawn") break;
    if (problem.code !== "out-of-step") await explain(problem);
  }
}
for (const attempt of await outbox.waiting(({ link }) => link === server.link)) await outbox.remove(attempt);
show("notice", { first: true, slots: { title: say("collect.leave.done"), advice: say("collect.leave.done-advice") } });
