// The catalogue's words, in the page's language.
import settings from "./settings.js";

const { words } = settings;
export const language = words["language.tag"];
export const knows = (key) => key in words;

/** Plain text, with `values` in place of the {braces}. */
export const say = (key, values) => filled(words[key].replaceAll("**", ""), values);

/** The same as nodes, with what stands between **stars** in bold. Values stay text, whatever they hold. */
export function sayRichly(key, values) {
  const bold = (text) => Object.assign(document.createElement("strong"), { textContent: text });
  return words[key].split("**").map((part, n) => (n % 2 ? bold(filled(part, values)) : filled(part, values)));
}

/** `options` are those of Intl.NumberFormat. */
export const numeral = (value, options) => value.toLocaleString(language, options).replace("-", "−");

export const fixed = (value, decimals) => numeral(value, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** What a person typed, with a decimal point or comma. "1,200" could be thousands, so it is NaN wherever that much is allowed. */
export function typedNumber(typed, max) {
  const text = typed.normalize("NFKC").trim().replace("−", "-");
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text) && Number(text.replace(/[.,]/, "")) <= max) return NaN;
  return /^-?(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : NaN;
}

/** One of the gate's notes, as `named_advice` gives it. */
export function sayNote({ name, number }) {
  return say(`note.${name}`, { number: number == null ? "" : fixed(number, settings.noteDecimals[name]) });
}

function filled(text, values = {}) {
  return text.replace(/\{(\w+)\}/g, (_, name) => (typeof values[name] === "number" ? numeral(values[name]) : values[name]));
}
