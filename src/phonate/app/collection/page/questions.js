// One question to a screen.
import { fill, html, show } from "./screens.js";
import { say, typedNumber } from "./words.js";

export const BACK = Symbol("back");

/** Resolves to a choice's value, a number, null for no answer, or `BACK`. `given` is any earlier answer. */
export function ask(prompt, given, step) {
  const { text, introduction, choices, optional, min, max, unit } = prompt;
  const isChoice = choices.length > 0;
  const slots = {
    prompt: text,
    introduction,
    choices: choices.map(([value, label]) => html("label", {}, html("input", { type: "radio", name: "answer", value }), html("span", {}, label))),
    range: say("collect.answer.range", { min, max }) + (unit && ` (${unit})`),
  };
  const pressed = show("question", { step, slots, when: { choice: isChoice, number: !isChoice, optional } });
  const form = document.querySelector("main form");
  const field = form.elements.answer;
  field.value = given ?? "";
  if (!isChoice) field.inputMode = min < 0 ? "text" : "decimal"; // an iPhone's number pad has no minus

  return new Promise((resolve) => {
    pressed.then((choice) => resolve(choice === "skip" ? null : BACK));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const answer = isChoice ? field.value : typedNumber(field.value, max);
      if (isChoice ? answer : answer >= min && answer <= max) return resolve(answer);
      fill({ error: isChoice ? say("collect.answer.choose") : say("collect.answer.type", { min, max }) });
      if (!isChoice) field.ariaInvalid = "true";
      (isChoice ? field[0] : field).focus();
    });
  });
}
