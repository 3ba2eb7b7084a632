// The guided recording: the room, then the vowel.
import { Microphone } from "./microphone.js";
import { Problem } from "./problems.js";
import { levelDb, roomIsTooLoud } from "./room.js";
import { fill, show } from "./screens.js";
import settings from "./settings.js";

const VOWEL_S = 10;
const ROOM_S = 3;
// Time for a screen reader to finish, and for the tap and Safari's first glitches to pass.
const HUSH_S = 2;
const BREATH_S = 3;
const BEEP_ECHO_S = 0.25;
const TAP_S = 0.3; // cut from the end when a tap stops the recording
const METER_RANGE_DB = 70;
const METER_SMOOTHING = 0.25;

/** Resolves to `{ vowel, room }`, or to nothing if the person cancels. Rejects with a `Problem`. */
export async function guidedRecording() {
  if (!Microphone.supported) throw new Problem("unsupported");
  const microphone = new Microphone();
  let cancel;
  const cancelled = new Promise((resolve) => (cancel = resolve));
  // After a cancel, the step under way never finishes.
  const screen = (...details) =>
    show(...details).then((choice) => (choice === "cancel" ? new Promise(() => cancel()) : choice));
  try {
    return await Promise.race([steps(microphone, screen), cancelled, microphone.interrupted]);
  } finally {
    microphone.close();
  }
}

async function steps(microphone, screen) {
  screen("asking", { step: "Step 1 of 3" });
  await microphone.open();
  if (microphone.closed) return undefined;
  const room = await recordRoom(microphone, screen);
  if (roomIsTooLoud(room)) throw new Problem("loud-room");
  await screen("ready", { step: "Step 3 of 3" });
  const roomDb = Math.max(levelDb(room.samples), settings.limits.MIN_LEVEL_DBFS);
  return { vowel: await recordVowel(microphone, screen, roomDb), room };
}

async function recordRoom(microphone, screen) {
  screen("listening", { step: "Step 2 of 3", slots: { title: "Stay quiet", advice: "Listening to the room" } });
  const seconds = HUSH_S + ROOM_S;
  const { samples, rate } = await microphone.record(seconds, (_, time) => countDown(time, seconds));
  return { samples: samples.subarray(HUSH_S * rate), rate };
}

// From the beep on, nothing is announced and the focus stays put: a screen reader's voice would be recorded.
async function recordVowel(microphone, screen, roomDb) {
  const slots = { title: "Breathe in", advice: "Wait for the beep" };
  let finished = false;
  screen("listening", { step: "Step 3 of 3", slots, when: { vowel: true } }).then(() => (finished = true));
  const finish = document.querySelector("[data-choice=finish]");
  finish.style.visibility = "hidden";
  await microphone.record(BREATH_S, (_, time) => countDown(time, BREATH_S, 0));
  await microphone.beep();
  await microphone.record(BEEP_ECHO_S);

  fill({ title: "Say “aaah”", advice: "One long, steady sound" });
  finish.style.visibility = "";
  const showLevel = meter(roomDb);
  const heard = (block, time) => {
    countDown(time, VOWEL_S);
    showLevel(block);
  };
  const { samples, rate } = await microphone.record(VOWEL_S, heard, () => finished);
  await microphone.beep();
  const tap = finished ? Math.round(TAP_S * rate) : 0;
  return { samples: samples.subarray(0, Math.max(1, samples.length - tap)), rate };
}

function countDown(time, seconds, done = time / seconds) {
  fill({ count: String(Math.max(1, Math.ceil(seconds - time))) });
  document.querySelector(".dial").style.setProperty("--done", done);
}

function meter(roomDb) {
  const { CLIPPED_LEVEL, MIN_VOICE_OVER_NOISE_DB } = settings.limits;
  const bar = document.querySelector(".bar");
  let smoothDb = roomDb;
  let clipping = 0;
  return (block) => {
    smoothDb += METER_SMOOTHING * (levelDb(block) - smoothDb);
    clipping += METER_SMOOTHING * (block.some((sample) => Math.abs(sample) > CLIPPED_LEVEL) - clipping);
    const percent = Math.round(100 * Math.min(1, Math.max(0, 1 + smoothDb / METER_RANGE_DB)));
    bar.style.setProperty("--level", `${percent}%`);
    bar.ariaValueNow = percent;
    // It never asks for a louder voice: a soft one may be the very thing to measure.
    const faint = smoothDb < roomDb + MIN_VOICE_OVER_NOISE_DB;
    fill({ loudness: clipping > 0.5 ? "Move the phone away a little" : faint ? "Listening…" : "Good, keep going" });
  };
}
