// The way through the check. Each step resolves to the name of the next. `scorer.js` is the server's or the phone's.
import { keepForOffline, showOfflineState } from "./offline.js";
import { Problem, wordsFor } from "./problems.js";
import { guidedRecording, stepOf } from "./recording.js";
import { conditionOf, help, showResult } from "./result.js";
import * as scorer from "./scorer.js";
import { button, html, show, whileWorking } from "./screens.js";
import settings from "./settings.js";
import { guideFor } from "./tasks.js";
import { askTotal } from "./total.js";
import { say, sayRichly } from "./words.js";

const KEPT_RESULT = `phonate result ${new URL(".", location.href).pathname}`;
const MICROPHONE_PROBLEMS = ["denied", "no-microphone", "unsupported", "processed"];
const chooser = document.getElementById("file");

let model; // undefined until it has loaded, and null on a server that only measures
let visit = { result: keptResult() }; // and in time its `severity`, `sound` and `problem`
// With a model of several tasks, `sound` is the take in hand, and `takes` has a take or null for each task before it.
const takes = () => (visit.takes ??= []);
const hasTasks = () => model?.tasks.length > 0;
const taskInHand = () => (hasTasks() ? model.tasks[takes().length] : undefined);
const isRecorded = () => visit.sound || (hasTasks() && !taskInHand());

const steps = {
  async load() {
    try {
      model = await whileWorking("loading", scorer.prepare);
      keepForOffline(); // after loading, so that the large files come from the browser's cache
      return "welcome";
    } catch (problem) {
      if (problem.code === "no-token") {
        await Promise.race([show("locked"), new Promise((resolve) => (window.onhashchange = resolve))]);
      } else {
        const words = wordsFor(problem.code === "miscalculates" ? problem : new Problem("not-loaded"));
        await show("problem", { slots: { ...words, actions: button("again", "button.again") }, first: !visit.sound });
      }
      if (!scorer.uploads) await new Promise(() => location.reload()); // a runtime that failed to load stays failed
      return "load";
    }
  },

  async welcome() {
    const purpose = !model ? "measures" : model.outcome !== "binary" ? model.outcome : model.uses_voice ? "screens" : "total-alone";
    const agreed = show("welcome", {
      first: !visit.sound,
      slots: { purpose: say(`welcome.${purpose}`, { condition: model && conditionOf(model) }) },
      values: { host: location.hostname },
      when: { vowel: !hasTasks(), visit: hasTasks(), simulated: model?.simulated, uploads: scorer.uploads, private: !scorer.uploads },
    });
    showOfflineState();
    await agreed;
    return model?.severity ? "total" : isRecorded() ? "send" : "microphone";
  },

  async total() {
    const total = await askTotal(model, visit.severity);
    if (total === undefined) return visit.result ? "result" : "welcome";
    visit.severity = total;
    return isRecorded() ? "send" : "microphone";
  },

  async microphone() {
    visit.sound = undefined;
    if (hasTasks() && takes().length) return "task";
    const choice = await orFile(show("microphone", { step: stepOf(1), when: { file: true }, back: "back" }));
    return choice !== "back" ? choice : model?.severity ? "total" : "welcome";
  },

  async task() {
    const { task, step, values } = guideFor(model.tasks, takes().length);
    const slots = { title: sayRichly(`task.${task}.title`, values), advice: sayRichly(`task.${task}.advice`, values) };
    return orFile(show("task", { step, slots, when: { skip: maySkip() } }));
  },

  async skip() {
    takes().push(null);
    visit.sound = undefined;
    return taskInHand() ? "task" : "send";
  },

  async record() {
    // The room is heard again for a second try, since it may have been the trouble.
    const room = visit.problem ? undefined : takes().findLast((one) => one?.room)?.room;
    const sound = await guidedRecording(hasTasks() ? { ...guideFor(model.tasks, takes().length), room } : {});
    if (!sound) return visit.problem?.resend ? "problem" : "microphone";
    visit.sound = sound;
    return "send";
  },

  async file() {
    const [file] = chooser.files;
    visit.sound = undefined;
    if (file.size > settings.maxBytes) throw new Problem("too-large");
    // Read at once, so that it can be sent again whatever becomes of the file.
    const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Problem("file-gone")));
    visit.sound = { file: new Blob([bytes]) };
    return "send";
  },

  async send() {
    if (taskInHand()) {
      const take = { ...visit.sound, task: taskInHand().name };
      await scored({ takes: [take] });
      takes().push(take);
      visit.sound = undefined;
      if (taskInHand()) return "task";
    }
    const { severity } = visit;
    const sound = hasTasks() ? { takes: takes().filter(Boolean) } : visit.sound;
    const report = await scored(sound).catch((problem) => {
      // Each take passed by itself, so unless only the connection failed, the visit must start again.
      if (hasTasks() && !wordsFor(problem).resend) visit.takes = [];
      throw problem;
    });
    report.advice.notes.push(...((sound.takes?.findLast((one) => one.notes?.length) ?? sound).notes ?? []));
    visit = { sound, takes: visit.takes, severity, result: { ...report, severity, time: Date.now() } };
    keepResult(visit.result);
    return "result";
  },

  async problem() {
    const { code, resend, ...words } = visit.problem;
    if (MICROPHONE_PROBLEMS.includes(code)) words.more = say("problem.use-recorder");
    const changed = code === "model-changed";
    const slots = { ...words, aside: help(model), actions: changed ? button("load", "button.continue") : waysOn(code, resend) };
    if (!resend) visit.sound = undefined;
    if (changed) visit.severity = undefined;
    if (changed && hasTasks()) visit = {};
    return orFile(show("problem", { slots, back: resend ? undefined : "microphone" }));
  },

  async result() {
    const choice = await showResult(visit.result, { correctable: visit.sound });
    if (choice === "total") return choice;
    if ((await show("discard")) === "back") return "result";
    keepResult((visit = {}).result);
    return model === undefined ? "load" : "welcome";
  },
};

async function scored(sound) {
  const report = await whileWorking("checking", (signal) => scorer.score(sound, { model, severity: visit.severity, signal }));
  const { result, message } = report.screening ?? report.measurement;
  if (result === "refused") throw new Problem(report.advice.refusal, message);
  return report;
}

/** An answer needs at least one task. */
const maySkip = () => Boolean(taskInHand()) && (takes().some(Boolean) || takes().length < model.tasks.length - 1);

function waysOn(code, resend) {
  if (resend && hasTasks() && !taskInHand()) return [button("send", "button.resend")];
  if (resend) return [button("send", "button.resend"), button("record", "button.new-recording")];
  const skip = maySkip() ? [button("skip", "visit.skip")] : [];
  const record = button("record", chooser.value ? "button.microphone" : "button.again");
  return [...(code === "unsupported" ? [] : [record]), html("button", { "data-file": "" }, say("button.file")), ...skip];
}

/** The screen's choice, or "file" once one is chosen. Not every browser says when its chooser is closed. */
async function orFile(choice) {
  chooser.value = "";
  document.querySelector("main [data-file]")?.addEventListener("click", () => chooser.click());
  return Promise.race([choice, new Promise((resolve) => (chooser.onchange = () => chooser.files[0] && resolve("file")))]);
}

// The result outlives a reload, but not its tab. A browser may forbid storage, and then asks before leaving.
function keptResult() {
  try {
    return JSON.parse(sessionStorage.getItem(KEPT_RESULT)) ?? undefined;
  } catch {
    return undefined;
  }
}

function keepResult(result) {
  try {
    sessionStorage.setItem(KEPT_RESULT, JSON.stringify(result ?? null));
  } catch (error) {
    console.warn(error);
  }
}

window.addEventListener("beforeunload", (event) => (visit.sound || takes().some(Boolean)) && !keptResult() && event.preventDefault());

async function run(step) {
  for (;;) {
    step = await steps[step]().catch((problem) => {
      visit.problem = { code: problem.code, ...wordsFor(problem) };
      return "problem";
    });
    if (["microphone", "task", "send"].includes(step)) visit.problem = undefined;
  }
}

run(visit.result ? "result" : "load");
