// The words and figures of a result from a model of a score or of groups.
import { inHundred, tally } from "./drawings.js";
import { html } from "./screens.js";
import { fixed, language, say, sayRichly } from "./words.js";

const listed = (names) => new Intl.ListFormat(language).format(names);
const isKnown = (estimate) => estimate?.value != null;

/** The range leads, since a single number would be read as a measurement. */
const score = {
  metrics: ["mae", "spearman", "coverage"],
  values: ({ estimate, low, high }, { decimals }) =>
    Object.fromEntries(Object.entries({ estimate, low, high }).map(([name, value]) => [name, fixed(value, decimals)])),
  record({ validated: { coverage, mae, gain_over_median: gain }, decimals }) {
    const parts = isKnown(coverage) ? [tally("record.coverage", coverage)] : [];
    if (!isKnown(mae) || !isKnown(gain)) return parts;
    const errors = { error: fixed(mae.value, decimals), guess: fixed(mae.value + gain.value, decimals) };
    return [...parts, html("div", { class: "tally" }, html("p", {}, sayRichly("record.error", errors)))];
  },
  facts: () => [],
};

const groups = {
  metrics: ["auc", "balanced_accuracy"],
  values: ({ group }, model) => ({ group, groups: listed(model.groups) }),
  record: ({ validated: { balanced_accuracy: accuracy }, groups: names }) =>
    isKnown(accuracy) ? [tally("record.balanced_accuracy", accuracy, { guess: inHundred(1 / names.length) })] : [],
  facts: ({ chances }) => Object.entries(chances ?? {}).map(([group, chance]) => [say("details.chance", { group }), fixed(chance, 2)]),
};

/** Undefined for a model that flags. */
export const outcomeOf = (model) => ({ score, groups })[model?.outcome];
