// Raw PCM from the microphone, at the device's own rate.
import { Problem } from "./problems.js";
import settings from "./settings.js";

// Noise suppression fades a held vowel, and automatic gain changes its shimmer.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const STEADY = { latencyHint: "playback" }; // longer buffers, so that a busy phone drops no samples
const STALLED_MS = 5000;
const BEEP = { hz: 660, seconds: 0.18, gain: 0.2 };

// Fetched now, so that the recorder still starts if the connection drops later.
const worklet = await fetch("capture-worklet.js").then(async (response) => {
  if (!response.ok) throw new Problem("not-loaded");
  return URL.createObjectURL(new Blob([await response.text()], { type: "text/javascript" }));
});

export class Microphone {
  #context;
  #stream;
  #listener;
  #watchdog;
  #open = new AbortController();
  #interrupt;

  /** Rejects when a call, a locked screen or another app takes the microphone. */
  interrupted = new Promise((_, reject) => (this.#interrupt = () => reject(new Problem("interrupted"))));

  static get supported() {
    return Boolean(navigator.mediaDevices && window.AudioWorkletNode);
  }

  get rate() {
    return this.#context.sampleRate;
  }

  get closed() {
    return this.#open.signal.aborted;
  }

  /** Call it from a tap: Safari starts audio at no other time. */
  async open() {
    this.interrupted.catch(() => {}); // it may reject while nothing waits on it
    this.#context = new AudioContext(STEADY);
    if (settings.rates && !settings.rates.includes(this.rate)) {
      this.#context.close();
      this.#context = new AudioContext({ ...STEADY, sampleRate: 48000 });
    }
    this.#context.resume();
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED }).catch((error) => {
      throw new Problem(error.name === "NotAllowedError" ? "denied" : "no-microphone");
    });
    // Permission may come after the person has gone back.
    if (this.closed) return this.close();
    const [track] = this.#stream.getAudioTracks();
    if (Object.keys(UNPROCESSED).some((name) => track.getSettings()[name])) throw new Problem("processed");

    await this.#context.audioWorklet.addModule(worklet);
    await this.#context.resume();
    const capture = new AudioWorkletNode(this.#context, "capture", { channelCount: 1, channelCountMode: "explicit" });
    this.#context.createMediaStreamSource(this.#stream).connect(capture).connect(this.#context.destination);
    capture.port.onmessage = ({ data }) => {
      if (this.closed) return;
      this.#expectSamples();
      this.#listener?.(data);
    };
    this.#watch(track);
    this.#keepAwake();
  }

  /** The next `seconds` of sound, or less once `enough()` is true. `heard` gets each block and the time so far. */
  record(seconds, heard = () => {}, enough = () => false) {
    const samples = new Float32Array(Math.round(seconds * this.rate));
    let filled = 0;
    const recorded = new Promise((resolve) => {
      this.#listener = (block) => {
        const part = block.subarray(0, samples.length - filled);
        samples.set(part, filled);
        filled += part.length;
        heard(block, filled / this.rate);
        if (filled < samples.length && !enough()) return;
        this.#listener = undefined;
        resolve({ samples: samples.subarray(0, filled), rate: this.rate });
      };
    });
    return Promise.race([recorded, this.interrupted]);
  }

  /** A cue for those who cannot see the countdown. Resolves when it has sounded. */
  beep() {
    const now = this.#context.currentTime;
    const tone = new OscillatorNode(this.#context, { frequency: BEEP.hz });
    const envelope = new GainNode(this.#context, { gain: 0 });
    envelope.gain.setValueCurveAtTime([0, BEEP.gain, BEEP.gain, BEEP.gain / 2, 0], now, BEEP.seconds);
    tone.connect(envelope).connect(this.#context.destination);
    tone.start(now);
    tone.stop(now + BEEP.seconds);
    return new Promise((resolve) => setTimeout(resolve, 1000 * (BEEP.seconds + (this.#context.outputLatency ?? 0))));
  }

  close() {
    this.#open.abort();
    clearTimeout(this.#watchdog);
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#context?.close().catch(() => {}); // it may be closed already
  }

  #watch(track) {
    const { signal } = this.#open;
    track.addEventListener("ended", this.#interrupt, { signal });
    track.addEventListener("mute", this.#interrupt, { signal });
    document.addEventListener("visibilitychange", () => document.hidden && this.#interrupt(), { signal });
    this.#context.addEventListener("statechange", () => this.#context.state === "running" || this.#interrupt(), { signal });
    this.#expectSamples();
  }

  /** A screen that locks itself would end the recording. A phone may refuse, as when it is saving power. */
  async #keepAwake() {
    const lock = await navigator.wakeLock?.request("screen").catch(() => undefined);
    if (this.closed) lock?.release();
    else this.#open.signal.addEventListener("abort", () => lock?.release());
  }

  #expectSamples() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(this.#interrupt, STALLED_MS);
  }
}
