// Apple Lossless, which Voice Memos and the mPower app record and only Safari decodes.
import { Problem } from "./problems.js";

const [PAIR, END] = [1, 7];
const FIRST_DIFFERENCES = 31; // the order that stands for no predictor but the last sample

/** `length` samples of each channel. The codec's settings lie at `settingsAt`, and its frames follow from `start`. */
export function decodeAlac(view, settingsAt, start, length) {
  const [depth, pace, firstMean, maxBits, count] = [5, 6, 7, 8, 9].map((offset) => view.getUint8(settingsAt + offset));
  const codec = { frameLength: view.getUint32(settingsAt), depth, pace, firstMean, maxBits };
  if (count > 2) throw new Problem("undecodable");
  const channels = Array.from({ length: count }, () => new Float32Array(length));
  const bits = new Bits(view, start);
  try {
    for (let filled = 0; filled < length; bits.toWholeByte()) {
      if (bits.take(3) !== (count === 2 ? PAIR : 0)) throw new RangeError();
      const frame = readFrame(bits, codec, count);
      if (bits.take(3) !== END) throw new RangeError();
      frame.forEach((samples, c) => channels[c].set(samples.subarray(0, length - filled), filled));
      filled += frame[0].length;
    }
  } catch (error) {
    throw error instanceof RangeError ? new Problem("damaged") : error;
  }
  return channels.map((channel) => channel.map((sample) => sample / 2 ** (depth - 1)));
}

function readFrame(bits, codec, count) {
  bits.take(16);
  const [sized, lowBits, raw] = [bits.take(1), 8 * bits.take(2), bits.take(1)];
  const length = sized ? bits.take(32) : codec.frameLength;
  if (!length || length > codec.frameLength) throw new RangeError();
  const each = (make) => Array.from({ length: count }, make);
  const interleaved = (take) => {
    const channels = each(() => new Int32Array(length));
    for (let n = 0; n < length; n++) for (const channel of channels) channel[n] = take();
    return channels;
  };
  if (raw) return interleaved(() => signed(bits.take(codec.depth), codec.depth));

  const [mixShift, mixWeight, width] = [bits.take(8), signed(bits.take(8), 8), codec.depth - lowBits + count - 1];
  const predictors = each(() => {
    const [twice, shift, pace, order] = [4, 4, 3, 5].map((size) => bits.take(size));
    return { twice, shift, pace, weights: Array.from({ length: order }, () => signed(bits.take(16), 16)) };
  });
  const lows = interleaved(() => bits.take(lowBits));
  const channels = predictors.map(({ twice, shift, pace, weights }) => {
    const samples = readErrors(bits, codec, length, width, (pace * codec.pace) >> 2);
    if (twice) predict(samples, Array(FIRST_DIFFERENCES), 0, width);
    predict(samples, weights, shift, width);
    return samples;
  });
  if (count === 2 && mixWeight) {
    const [middle, side] = channels;
    const right = middle.map((sample, n) => sample - ((side[n] * mixWeight) >> mixShift));
    channels.splice(0, 2, right.map((sample, n) => sample + side[n]), right);
  }
  return channels.map((samples, c) => samples.map((sample, n) => (sample << lowBits) | lows[c][n]));
}

/** An adaptive Golomb code, with runs of zeros where the sound is faint. */
function readErrors(bits, { firstMean, maxBits }, length, width, pace) {
  const errors = new Int32Array(length);
  for (let n = 0, mean = firstMean, afterRun = 0; n < length; n++) {
    const code = bits.golomb(Math.min(31 - Math.clz32((mean >> 9) + 3), maxBits), width) + afterRun;
    errors[n] = (code >>> 1) ^ -(code & 1);
    mean = code > 0xffff ? 0xffff : mean + code * pace - Math.floor((mean * pace) / 512);
    afterRun = 0;
    if (mean >= 128 || n + 1 >= length) continue;
    const zeros = bits.golomb(Math.min(Math.clz32(mean || 1) - 24 + ((mean + 16) >> 6), maxBits), 16);
    [n, mean, afterRun] = [n + zeros, 0, zeros < 0xffff ? 1 : 0];
  }
  return errors;
}

/** Turns errors into samples, in place. The `weights`, newest sample first, learn from the sign of each error. */
function predict(samples, weights, shift, width) {
  const order = weights.length;
  for (let n = 1; order && n < samples.length; n++) {
    if (n <= order || order === FIRST_DIFFERENCES) {
      samples[n] = signed(samples[n - 1] + samples[n], width);
      continue;
    }
    const base = samples[n - order - 1];
    let [error, sum] = [samples[n], 1 << (shift - 1)];
    for (let k = 0; k < order; k++) sum += weights[k] * (samples[n - 1 - k] - base);
    samples[n] = signed((sum >> shift) + base + error, width);
    for (let k = order - 1, direction = Math.sign(error); k >= 0 && error * direction > 0; k--) {
      const gap = base - samples[n - 1 - k];
      weights[k] -= Math.sign(gap) * direction;
      error -= ((Math.abs(gap) * direction) >> shift) * (order - k);
    }
  }
}

const signed = (value, width) => (value << (32 - width)) >> (32 - width);

class Bits {
  constructor(view, byte) {
    this.view = view;
    this.at = 8 * byte;
  }

  take(count) {
    let value = 0;
    for (; count > 0; count--, this.at++) value = 2 * value + ((this.view.getUint8(this.at >>> 3) >> (7 - (this.at & 7))) & 1);
    return value;
  }

  /** Nine ones announce a plain number of `width` bits. */
  golomb(size, width) {
    let ones = 0;
    while (ones < 9 && this.take(1)) ones++;
    if (ones === 9) return this.take(width);
    const upper = this.take(size - 1);
    return ones * (2 ** size - 1) + (upper && 2 * upper + this.take(1) - 1);
  }

  toWholeByte() {
    this.at += -this.at & 7;
  }
}
