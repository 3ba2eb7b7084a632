// From the graph's margins to an answer, as in Python's model/calibrations.py.

function binary([margin], { slope, intercept, cutoff }) {
  return { result: margin > cutoff ? "flagged" : "not-flagged", score: 1 / (1 + Math.exp(-(slope * margin + intercept))) };
}

function score([margin], { slope, intercept, reach, least, most }) {
  const estimate = Math.min(Math.max(slope * margin + intercept, least), most);
  const low = Math.max(estimate - reach, least >= 0 ? 0 : -Infinity);
  return { result: "estimated", score: null, estimate, low, high: estimate + reach };
}

function groups(margins, { groups: names, weights, intercepts }) {
  const logits = intercepts.map((start, group) => margins.reduce((sum, margin, n) => sum + margin * weights[n][group], start));
  const highest = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - highest));
  const total = odds.reduce((sum, one) => sum + one);
  const chances = Object.fromEntries(names.map((name, n) => [name, odds[n] / total]));
  return { result: "classified", score: null, group: names[logits.indexOf(highest)], chances };
}

export const answer = (outcome, margins, calibration) => ({ binary, score, groups })[outcome](margins, calibration);
