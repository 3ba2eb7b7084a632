// The result, in words that neither alarm nor reassure beyond what the model can show.
import { pitchTrace, tally } from "./drawings.js";
import { outcomeOf } from "./outcomes.js";
import { html, part, show } from "./screens.js";
import settings from "./settings.js";
import { fixed, knows, language, numeral, say, sayNote } from "./words.js";

const MAIN_MEASURES = ["f0_hz", "jitter_local_pct", "shimmer_local_pct", "hnr_db", "pitch_tremor_st"];
const METRICS = ["sensitivity", "specificity", "auc"];

/** A name that the researcher chose is not translated. */
export function conditionOf({ condition: { kind, name } }) {
  return name === settings.usualConditions[kind] ? say(`condition.${kind}`) : name;
}

/** Where to turn, for a model of mood. Only a result has room for the `whole` of it. */
export const help = (model, whole) => (model?.condition.kind === "mood" ? part("help", { when: { whole } }) : "");

/** Everything shown comes from the report, which has its own model's details. */
export function showResult(report, { correctable }) {
  const { screening, measurement, pitch, advice, model, severity, time } = report;
  const measured = measurement?.result === "usable";
  const findings = model?.findings ?? [];
  const traced = pitch?.f0_hz.some(Boolean);
  const item = (text) => html("li", {}, text);
  const cautions = new Set(findings.map(({ code }) => say(cautionKey(code, model))));
  const chosen = show("result", {
    step: new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" }),
    back: "restart",
    values: { total: severity },
    when: {
      screened: screening,
      simulated: model?.simulated,
      total: model?.severity,
      correctable,
      findings: findings.length,
      measured,
      notes: advice.notes.length,
      trace: traced,
    },
    slots: {
      ...(screening ? { ...verdict(report), ...record(model) } : measuredOnly()),
      ...(measured && measures(measurement)),
      aside: help(model, true),
      cautions: [...cautions].map(item),
      findings: findings.map(({ message }) => item(message)),
      notes: advice.notes.map(sayNote).map(item),
      trace: traced ? pitchTrace(pitch) : "",
      facts: [...(screening ? modelFacts(report) : []), ...(measured ? soundFacts(measurement) : [])],
    },
  });
  document.querySelector("[data-print]").addEventListener("click", () => window.print());
  return chosen;
}

window.addEventListener("beforeprint", () => document.querySelector("details")?.setAttribute("open", ""));

/** Some cautions speak of two groups, and have another wording for a score or for more groups. */
function cautionKey(code, model) {
  return [...(outcomeOf(model) ? [`caution.outcome.${code}`] : []), `caution.${code}`, "caution.other"].find(knows);
}

const measuredOnly = () => Object.fromEntries(["subject", "title", "meaning"].map((key) => [key, say(`result.measured.${key}`)]));

function verdict({ screening, model, uses_voice: usesVoice }) {
  const { result, reason, message } = screening;
  const values = { condition: conditionOf(model), ...(!reason && outcomeOf(model)?.values(screening, model)) };
  const words = (key) => say(`result.${result}.${key}`, values);
  const { kind } = model.condition;
  const limits = [words("limit")];
  if (result === "flagged" && kind === "parkinsons") limits.push(words("rare"));
  if (result === "flagged" && usesVoice) limits.push(words(kind === "mood" ? "mood-causes" : "causes"));
  let meaning;
  if (result === "inconclusive") meaning = knows(`result.${result}.${reason}`) ? words(reason) : message;
  else meaning = `${words(!model.severity ? "voice" : usesVoice ? "both" : "total")} ${say("result.no-diagnosis")}`;
  if (!reason && model.findings.some(({ code }) => code === "no-better-than-guessing")) meaning = `${say("result.uninformative")} ${meaning}`;
  const subject = say(outcomeOf(model) ? `result.subject-${model.outcome}` : "result.subject", values);
  return { subject, title: words("title"), meaning, limit: limits.join(" "), next: words("next") };
}

function record(model) {
  const condition = conditionOf(model);
  const card = (metric) => {
    const estimate = model.validated[metric];
    if (estimate?.value == null) return html("p", {}, say(`record.no-${metric}`, { condition }));
    return tally(`record.${metric}`, estimate, { condition });
  };
  return {
    tested: say(model.simulated ? "record.simulated" : "record.tested", { people: model.people ?? "?" }),
    record: outcomeOf(model)?.record(model) ?? [card("sensitivity"), card("specificity")],
  };
}

const fact = (label, value, ...more) => html("div", {}, html("dt", {}, label), html("dd", {}, value), more);

function figure(value, unit, digits = 3) {
  if (!Number.isFinite(value)) return say("voice.unmeasurable");
  return `${numeral(value, { maximumSignificantDigits: digits })}\u00a0${unit}`.trim();
}

function measures({ measures: values }) {
  const { units } = settings;
  return {
    measures: MAIN_MEASURES.map((name) => {
      const value = figure(values[name], units[name] === "st" ? say("voice.semitones") : units[name], values[name] < 1 ? 2 : 3);
      return fact(say(`voice.${name}.label`), value, html("dd", { class: "hint" }, say(`voice.${name}.hint`)));
    }),
    all: Object.entries(values).map(([name, value]) => fact(say(`measure.${name}`), figure(value, units[name]))),
  };
}

function modelFacts({ screening, model, severity }) {
  const { score } = screening;
  const facts = (outcomeOf(model)?.facts(screening) ?? []).map(([label, value]) => fact(label, value));
  if (score != null) {
    // Enough decimals to show on which side of the threshold the score lies.
    const decimals = [3, 4, 5, 6].find((count) => score.toFixed(count) !== model.threshold.toFixed(count)) ?? 3;
    facts.push(fact(say("details.score"), fixed(score, decimals)), fact(say("details.threshold"), fixed(model.threshold, decimals)));
  }
  if (model.severity) {
    facts.push(fact(say("details.total", { questionnaire: say("total.questionnaire") || model.severity.name }), numeral(severity)));
  }
  for (const metric of outcomeOf(model)?.metrics ?? METRICS) {
    const [value, low, high] = ["value", "low", "high"].map((key) => model.validated[metric]?.[key]).map((one) => (one == null ? "?" : fixed(one, 2)));
    facts.push(fact(say(`details.${metric}`), say("details.interval", { value, low, high })));
  }
  return [...facts, fact(say("details.method"), `${model.method}, phonate ${model.phonate_version}`)];
}

function soundFacts({ recording: { voice_s: seconds, rate } }) {
  return [fact(say("details.recording"), say("details.held", { seconds: fixed(seconds, 1), kilohertz: rate / 1000 }))];
}
