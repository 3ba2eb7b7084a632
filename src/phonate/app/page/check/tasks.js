// How each task of a model that takes a visit is asked for.
import settings from "./settings.js";
import { say } from "./words.js";

const SPEECH_S = 20;

/** The settings of `guidedRecording` for the task at this place among `tasks`. */
export function guideFor(tasks, place) {
  const { name, kind, sound } = tasks[place];
  const step = say("visit.step", { number: place + 1, count: tasks.length });
  if (kind === "speech") return { task: kind, step, seconds: SPEECH_S, passage: settings.passages[name] };
  if (kind === "syllables") return { task: "repeated", step, values: { sound: sound?.includes("-") ? sound : "pa-ta-ka" } };
  return { task: "held", step, values: { sound: say(`visit.sound.${sound?.length === 1 ? sound : "a"}`) } };
}
