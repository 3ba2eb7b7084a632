// The guided recording: the room, then the take.
import { Microphone } from "./microphone.js";
import { Problem } from "./problems.js";
import { gainWasTurnedDown, levelDb, roomIsTooLoud } from "./room.js";
import { fill, show } from "./screens.js";
import settings from "./settings.js";
import { say, sayRichly } from "./words.js";

const ROOM_S = 3;
// Time for a screen reader to finish, and for the tap and Safari's first glitches to pass.
const HUSH_S = 2;
const BREATH_S = 3;
const BEEP_ECHO_S = 0.25;
const AFTER_S = 1.2;
const TAP_S = 0.3; // cut from the end when a tap stops the recording
const METER_RANGE_DB = 70;
const METER_SMOOTHING = 0.25;

export const stepOf = (step) => say("page.step", { step, steps: 3 });

/**
 * Record up to `seconds` of a `task`, whose words are the catalogue's `task.<name>`. Call it from a tap.
 * Given an earlier `room`, it does not listen to the room again. `step` replaces the header's own count.
 * A `passage` to read or speak about stays on the screen, and `values` fill the braces in the task's words.
 *
 * Resolves to `{ take, room, notes }`, where each sound is `{ samples, rate }`, or to nothing if the person goes
 * back. Rejects with a `Problem`.
 */
export async function guidedRecording({ task = "vowel", seconds = 10, room, step, passage, values } = {}) {
  if (!Microphone.supported) throw new Problem("unsupported");
  const microphone = new Microphone();
  let cancel, recorded;
  const cancelled = new Promise((resolve) => (cancel = resolve));
  // After a cancel, the step under way never finishes.
  const screen = (name, count, details) =>
    show(name, { step: step ?? stepOf(count), ...details }).then((choice) =>
      choice === "back" ? new Promise(() => cancel()) : choice,
    );
  const words = (key) => sayRichly(`task.${task}.${key}`, values);

  async function steps() {
    screen("asking", 1);
    await microphone.open();
    if (microphone.closed) return undefined;
    room ??= await recordRoom(microphone, screen);
    if (roomIsTooLoud(room)) throw new Problem("loud-room");
    await screen("ready", 3, { slots: { instruction: words("instruction"), comfort: words("comfort"), passage } });
    recorded = { take: await recordTake(microphone, screen, room, seconds, words, passage), room, notes: [] };
    fill({ title: say("recording.done"), advice: say("recording.hush"), count: "", loudness: "" });
    await microphone.beep();
    if (gainWasTurnedDown(room, recorded.take, await microphone.record(AFTER_S))) recorded.notes.push({ name: "gain-control" });
    return recorded;
  }

  try {
    return await Promise.race([steps(), cancelled, microphone.interrupted]);
  } catch (problem) {
    if (recorded) return recorded; // the take was over before the interruption
    throw problem;
  } finally {
    microphone.close();
  }
}

async function recordRoom(microphone, screen) {
  screen("listening", 2, { slots: { title: say("room.title"), advice: say("room.advice") } });
  const seconds = HUSH_S + ROOM_S;
  const { samples, rate } = await microphone.record(seconds, (_, time) => countDown(time, seconds));
  return { samples: samples.subarray(HUSH_S * rate), rate };
}

// From the beep on, nothing is announced and the focus stays put: a screen reader's voice would be recorded.
async function recordTake(microphone, screen, room, seconds, words, passage) {
  const slots = { title: say("recording.breathe"), advice: say("recording.wait"), finish: words("finish"), passage };
  let finished = false;
  screen("listening", 3, { slots, when: { take: true } }).then(() => (finished = true));
  const finish = document.querySelector("[data-choice=finish]");
  finish.style.visibility = "hidden";
  await microphone.record(BREATH_S, (_, time) => countDown(time, BREATH_S, 0));
  await microphone.beep();
  await microphone.record(BEEP_ECHO_S);

  fill({ title: words("title"), advice: words("advice") });
  finish.style.visibility = "";
  const showLevel = meter(Math.max(levelDb(room.samples), settings.limits.MIN_LEVEL_DBFS));
  const heard = (block, time) => {
    countDown(time, seconds);
    showLevel(block);
  };
  const { samples, rate } = await microphone.record(seconds, heard, () => finished);
  finish.parentElement.style.visibility = "hidden";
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
    fill({ loudness: say(`recording.${clipping > 0.5 ? "too-loud" : faint ? "faint" : "good"}`) });
  };
}
