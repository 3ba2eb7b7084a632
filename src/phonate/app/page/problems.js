// Everything that can stop a check, with what to do about it.
import settings from "./settings.js";

/** `code` is one of those below, or a refusal's reason. `message` is shown if it is neither. */
export class Problem extends Error {
  constructor(code, message = "") {
    super(message);
    this.code = code;
  }
}

const NOT_HEALTH = "This is about the recording. It says nothing about your health.";
const KEPT = "You do not need to record again.";
const ANOTHER_FILE = "Choose a WAV, m4a, mp3 or FLAC recording of one long “aaah”.";
const unreadable = { title: "That file cannot be read", advice: ANOTHER_FILE };
const tooLong = {
  title: "That recording is too long",
  advice: `Choose one of just the “aaah”, under ${settings.maxSeconds} seconds and ${settings.maxBytes / 1e6} MB.`,
};

const WORDS = {
  denied: {
    title: "The microphone is blocked",
    advice: "Tap the symbol beside the web address, choose the site’s settings, and allow the microphone.",
    more: "Or record “aaah” with your phone’s voice recorder, and use that.",
  },
  "no-microphone": {
    title: "No microphone is available",
    advice: "End any call, and close other apps that may be using it.",
    more: "Or record “aaah” with your phone’s voice recorder, and use that.",
  },
  unsupported: {
    title: "This browser cannot record here",
    advice: "Record ten seconds of “aaah” with your phone’s voice recorder, and use that.",
    noRetry: true,
  },
  processed: {
    title: "This browser alters the sound",
    advice: "It cannot turn off its noise filter, which fades a long “aaah”. Use another browser, or a saved recording.",
  },
  interrupted: {
    title: "The recording was interrupted",
    advice: "A call or a change of app can do that. Keep this page open, and try again when you are ready.",
  },
  "loud-room": {
    title: "The room is too noisy",
    advice: "Turn off any television or fan, close the window, or move to a quieter room.",
  },
  offline: { title: "The connection was lost", advice: "Check your Wi-Fi or mobile signal.", more: KEPT, resend: true },
  "too-slow": { title: "The connection is too slow", advice: "Move to a better signal.", more: KEPT, resend: true },
  busy: { title: "The service is busy", advice: "Please wait a moment.", more: KEPT, resend: true },
  "no-token": { title: "Your link is no longer valid", advice: "Ask the person who gave it to you for a new one." },
  "not-loaded": {
    title: "The check could not start",
    advice: "Check your Wi-Fi or mobile signal. If that is fine, try an up-to-date Safari or Chrome.",
  },
  "not-audio": unreadable,
  empty: unreadable,
  damaged: unreadable,
  "unsupported-rate": { title: "That file’s format is unusual", advice: ANOTHER_FILE },
  "too-long": tooLong,
  "too-large": tooLong,
};

export function wordsFor(problem) {
  if (!(problem instanceof Problem)) console.error(problem);
  const advice = (problem instanceof Problem && problem.message) || "Please try once more.";
  const refusal = settings.refusals[problem.code];
  if (refusal) return { title: refusal.title, advice: refusal.advice, more: NOT_HEALTH };
  return WORDS[problem.code] ?? { title: "That did not work", advice };
}
