// Asking for the questionnaire total that some models need.
import { help } from "./result.js";
import { show } from "./screens.js";
import { say, typedNumber } from "./words.js";

/** Resolves to the total, or to nothing if the person goes back. One that the study never saw is queried. */
export async function askTotal(model, total) {
  const { low, high } = model.severity;
  for (;;) {
    total = await typedTotal(model.severity, total);
    if (total === undefined || (total >= low && total <= high)) return total;
    const choice = await show("query", { values: { total, low, high }, slots: { aside: help(model) } });
    if (choice === "confirm") return total;
  }
}

function typedTotal({ name: column, low, high, admitted: [least, most] }, earlier) {
  const questionnaire = say("total.questionnaire");
  const wentBack = show("severity", {
    values: { questionnaire, column, low, high },
    when: { named: questionnaire, unnamed: !questionnaire },
  });
  const input = document.getElementById("total");
  input.value = earlier ?? "";
  return new Promise((resolve) => {
    wentBack.then(() => resolve(undefined));
    input.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const total = typedNumber(input.value, most);
      if (total >= least && total <= most) return resolve(total);
      document.getElementById("total-error").textContent = say(Number.isNaN(total) ? "total.not-a-number" : "total.far-outside");
      input.ariaInvalid = "true";
      input.focus();
    });
  });
}
