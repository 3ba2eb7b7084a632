// The result, in words that neither alarm nor reassure beyond what the model can show.
import { pitchTrace, tally } from "./drawings.js";
import { html, show } from "./screens.js";
import settings from "./settings.js";

const CAUTIONS = {
  "age-confounding": "The two groups in its study differed in age, so it may partly be hearing age.",
  "sex-confounding": "The two groups differed in their share of men and women, so it may partly be hearing that.",
  "device-confounding": "The two groups used different phones or places, so it may partly be hearing those.",
  "recording-confounding": "The two groups were recorded differently, so it may partly be hearing that.",
  "identity-inflation": "It is partly able to recognise people. The figures here come from people it had not heard.",
  "added-value-not-shown": "Its study could not show that the voice adds anything to what was already known.",
  "unequal-exclusion": "More recordings were left out of one group than the other, so these figures may not hold for all.",
  "duplicate-audio": "Some recordings in its study were filed twice, and had to be left out.",
  "small-sample": "It was tested on few people, so these figures are uncertain.",
};
const MAIN_MEASURES = {
  f0_hz: ["Pitch", "How high or low your voice is"],
  jitter_local_pct: ["Jitter", "Tiny, rapid changes in pitch"],
  shimmer_local_pct: ["Shimmer", "Tiny, rapid changes in loudness"],
  hnr_db: ["Clarity", "Tone compared with breath noise"],
  pitch_tremor_st: ["Waver", "A regular rise and fall in pitch"],
};
const METRICS = { sensitivity: "Sensitivity", specificity: "Specificity", auc: "AUC" };

export function purpose(model) {
  return model
    ? `This research tool compares your voice with those of people with and without ${model.condition.name}.`
    : "This research tool measures the pitch and steadiness of your voice.";
}

export function showResult({ screening, measurement, pitch, advice }, model, severity) {
  const measured = measurement?.result === "usable";
  const findings = model?.findings ?? [];
  const item = (text) => html("li", {}, text);
  const chosen = show("result", {
    step: new Date().toLocaleDateString("en-GB", { dateStyle: "medium" }),
    when: {
      screened: screening,
      simulated: model?.simulated,
      mood: model?.condition.kind === "mood",
      findings: findings.length,
      measured,
      notes: advice.notes.length,
      trace: pitch?.f0_hz.some(Boolean),
    },
    slots: {
      ...(screening ? { ...verdict(screening.result, model), ...record(model) } : MEASURED_ONLY),
      ...(measured && measures(measurement)),
      cautions: findings.map(({ code, message }) => item(CAUTIONS[code] ?? message)),
      findings: findings.map(({ message }) => item(message)),
      notes: advice.notes.map(worded).map(item),
      trace: pitch?.f0_hz.some(Boolean) ? pitchTrace(pitch) : "",
      facts: [...(screening ? modelFacts(screening, model, severity) : []), ...(measured ? soundFacts(measurement) : [])],
    },
  });
  document.querySelector("[data-print]").addEventListener("click", () => window.print());
  return chosen;
}

window.addEventListener("beforeprint", () => document.querySelector("details")?.setAttribute("open", ""));

function worded({ name, number }) {
  const { text, decimals } = settings.noteWords[name];
  return text.replace("{}", number?.toFixed(decimals));
}

const MEASURED_ONLY = {
  subject: "Your result",
  title: "Your voice was measured",
  meaning: "The figures below describe the sound. They do not screen for any illness.",
};

function verdict(result, { condition: { name, kind }, severity, uses_voice: usesVoice }) {
  const basis = !severity ? "Your voice was" : usesVoice ? "Your voice and total together were" : "Your total was";
  const worried = "If anything about your health worries you, see your doctor";
  const causes =
    kind === "mood"
      ? "Tiredness, illness or the phone itself can also lead to a flag."
      : "A cold, tiredness, age or the phone itself can also lead to a flag.";
  const words = {
    flagged: {
      title: "Flagged",
      meaning: `${basis} more like the study’s group with ${name}. This is not a diagnosis.`,
      limit: `It does not mean that you have ${name}. ${
        kind === "parkinsons" ? "Among people with no symptoms, most who are flagged do not. " : ""
      }${causes}`,
      next: "You can show this page to your doctor. Do not change any medicine because of it.",
    },
    "not-flagged": {
      title: "Not flagged",
      meaning: `${basis} more like the study’s group without ${name}. This is not a diagnosis.`,
      limit: `It does not rule out ${name}. This check misses some people who have it.`,
      next: `${worried} all the same. Do not change any medicine because of this result.`,
    },
    inconclusive: {
      title: "Inconclusive",
      meaning: "Your recording was unlike those this check learnt from, so it gives no answer.",
      limit: "It does not mean that anything is wrong, or that all is well. A different phone or vowel can cause it.",
      next: `You can try again, with an open “aaah” as in “father”. ${worried}.`,
    },
  };
  return { subject: `Screening for ${name}`, ...words[result] };
}

function record({ validated, people, simulated, condition: { name } }) {
  const card = (estimate, who, outcome, others) => {
    if (estimate?.value == null) return html("p", {}, `How it does for people ${who} ${name} is not known.`);
    const [right, low, high] = [estimate.value, estimate.low, estimate.high].map((share) => Math.round(100 * share));
    const sentence = ["Of 100 people ", html("strong", {}, who), ` ${name}, it ${outcome} `];
    sentence.push(html("strong", {}, `about ${right}`), ` and ${others} ${100 - right}.`);
    const range = estimate.low == null ? "" : `The true figure could be ${low} to ${high}.`;
    return html("div", { class: "tally" }, html("p", {}, sentence), tally(right), html("p", { class: "hint" }, range));
  };
  const who = `${people?.toLocaleString("en") ?? "some"} ${simulated ? "simulated " : ""}people`;
  return {
    tested: `It was tested on ${who}. It may do less well outside that study.`,
    record: [
      card(validated.sensitivity, "with", "rightly flagged", "missed"),
      card(validated.specificity, "without", "was right for", "wrongly flagged"),
    ],
  };
}

const fact = (label, value, ...more) => html("div", {}, html("dt", {}, label), html("dd", {}, value), more);

function figure(value, unit, digits = 3) {
  if (value == null) return "not measurable";
  return `${value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "−")}\u00a0${unit}`.trim();
}

function measures({ measures: values }) {
  const { glossary } = settings;
  return {
    measures: Object.entries(MAIN_MEASURES).map(([name, [label, hint]]) => {
      const unit = glossary[name].unit === "st" ? "semitones" : glossary[name].unit;
      return fact(label, figure(values[name], unit, values[name] < 1 ? 2 : 3), html("dd", { class: "hint" }, hint));
    }),
    all: Object.entries(values).map(([name, value]) => fact(glossary[name].label, figure(value, glossary[name].unit))),
  };
}

function modelFacts({ score }, model, severity) {
  const fixed = (value) => value?.toFixed(2) ?? "?";
  const facts = Object.entries(METRICS).map(([name, label]) => {
    const { value, low, high } = model.validated[name] ?? {};
    return fact(`${label} (95% interval)`, `${fixed(value)} (${fixed(low)} to ${fixed(high)})`);
  });
  if (model.severity) facts.unshift(fact(`Total given for “${model.severity.name}”`, String(severity)));
  if (score != null) {
    const scored = `${score.toFixed(3)}, flagged above ${model.threshold.toFixed(3)}`;
    facts.unshift(fact("Model score (not this person’s risk)", scored));
  }
  return [...facts, fact("Method", `${model.method}, phonate ${model.phonate_version}`)];
}

function soundFacts({ recording: { voice_s: seconds, rate } }) {
  return [fact("Recording", `${seconds.toFixed(1)} s of held vowel at ${rate / 1000} kHz`)];
}
