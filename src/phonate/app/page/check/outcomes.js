// The words and figures of a result from a model of a score or of groups.
import { tally } from "./drawings.js";
import { html } from "./screens.js";
import { fixed, language, say, sayRichly } from "./words.js";

const inHundred = (share) => Math.round(100 * share);
const listed = (names) => new Intl.ListFormat(language).format(names);

function tallied(key, estimate, values) {
  if (estimate?.value == null) return "";
  const [right, low, high] = [estimate.value, estimate.low, estimate.high].map(inHundred);
  const sentence = sayRichly(key, { ...values, right, wrong: 100 - right });
  return html("div", { class: "tally" }, html("p", {}, sentence), tally(right), html("p", { class: "hint" }, say("record.range", { low, high })));
}

/** The range leads, since a single number would be read as a measurement. */
const score = {
  metrics: ["mae", "spearman", "coverage"],
  values: ({ estimate, low, high }, { decimals }) =>
    Object.fromEntries(Object.entries({ estimate, low, high }).map(([name, value]) => [name, fixed(value, decimals)])),
  record({ validated: { coverage, mae, gain_over_median: gain }, decimals }) {
    const errors = { error: fixed(mae.value, decimals), guess: fixed(mae.value + gain.value, decimals) };
    return [tallied("record.coverage", coverage), html("p", {}, sayRichly("record.error", errors))];
  },
  facts: () => [],
};

const groups = {
  metrics: ["auc", "balanced_accuracy"],
  values: ({ group }, model) => ({ group, groups: listed(model.groups) }),
  record: (model) => [tallied("record.balanced_accuracy", model.validated.balanced_accuracy, { guess: inHundred(1 / model.groups.length) })],
  facts: ({ chances }) => Object.entries(chances ?? {}).map(([group, chance]) => [say("details.chance", { group }), fixed(chance, 2)]),
};

/** Undefined for a model that flags. */
export const outcomeOf = (model) => ({ score, groups })[model?.outcome];
