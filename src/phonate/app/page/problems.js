// Everything that can stop a recording on its way, with what to do about it.
import settings from "./settings.js";
import { knows, say } from "./words.js";

/** `code` names a `problem` or a `refusal` of the catalogue. `message` is shown if it is neither. */
export class Problem extends Error {
  constructor(code, message = "") {
    super(message);
    this.code = code;
  }
}

const SAME_WORDS = { empty: "not-audio", "too-large": "too-long" };
// The recording itself is sound, and only failed to arrive.
const RESENDABLE = ["offline", "no-answer", "too-slow", "busy", "no-token", "model-changed"];

/** The slots of the screen "problem", and whether the same recording is worth sending again. */
export function wordsFor(problem) {
  if (!(problem instanceof Problem)) console.error(problem);
  const code = SAME_WORDS[problem.code] ?? problem.code;
  const limits = { seconds: settings.maxSeconds, megabytes: settings.maxBytes / 1e6 };
  const under = (key) => ({ title: say(`${key}.title`), advice: say(`${key}.advice`, limits) });
  if (knows(`refusal.${code}.title`)) return { ...under(`refusal.${code}`), more: say("problem.not-health") };
  if (RESENDABLE.includes(code)) return { ...under(`problem.${code}`), more: say("problem.kept"), resend: true };
  if (knows(`problem.${code}.title`)) return under(`problem.${code}`);
  const unknown = under("problem.unknown");
  return problem instanceof Problem && problem.message ? { ...unknown, advice: problem.message } : unknown;
}
