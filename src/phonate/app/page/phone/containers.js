// What a browser's decoder does not tell: a file's own rate, and whether a part of it is damaged.
import { decodeAlac } from "./alac.js";
import { Problem } from "./problems.js";

const MP3_RATES = { 3: [44100, 48000, 32000], 2: [22050, 24000, 16000], 0: [11025, 12000, 8000] };
const MP3_KBITS = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MP3_LOW_KBITS = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const OPUS_RATE = 48000;
const [FLAC_POLYNOMIAL, OGG_POLYNOMIAL] = [0x8005 << 16, 0x04c11db7];
const ID3V1_BYTES = 128;
const WAV_EXTENSIBLE = 0xfffe;
// By format and bytes per sample.
const WAV_SAMPLES = {
  "1 1": (view, at) => view.getUint8(at) / 128 - 1,
  "1 2": (view, at) => view.getInt16(at, true) / 2 ** 15,
  "1 3": (view, at) => (view.getInt32(at - 1, true) >> 8) / 2 ** 23,
  "1 4": (view, at) => view.getInt32(at, true) / 2 ** 31,
  "3 4": (view, at) => view.getFloat32(at, true),
  "3 8": (view, at) => view.getFloat64(at, true),
};

/**
 * The file's `bytes` without its leading tags, and its `rate`. Where the format allows: its stated `seconds`,
 * whether it is `damaged`, and a function to `read` its channels.
 */
export function containerOf(buffer) {
  const bytes = withoutTags(new Uint8Array(buffer));
  const text = new TextDecoder("latin1").decode(bytes); // one character for each byte
  const parse = parserOf(text);
  try {
    return { bytes, ...parse(new DataView(buffer, bytes.byteOffset), text) };
  } catch (error) {
    throw error instanceof RangeError ? new Problem("not-audio") : error; // the header is cut short
  }
}

function parserOf(text) {
  if (/^(RIFF|RF64|BW64)[^]{4}WAVE/.test(text)) return wav;
  if (text.startsWith("fLaC")) return flac;
  if (text.startsWith("ftyp", 4)) return mp4;
  if (text.startsWith("OggS")) return ogg;
  if (text.slice(0, 4096).includes("OpusHead")) return () => ({ rate: OPUS_RATE });
  return mp3;
}

function withoutTags(bytes) {
  while (String.fromCharCode(...bytes.subarray(0, 3)) === "ID3") {
    const [size, footer] = [bytes.subarray(6, 10).reduce((sum, byte) => sum * 128 + byte, 0), bytes[5] & 16 ? 10 : 0];
    bytes = bytes.subarray(10 + size + footer);
  }
  return bytes;
}

function wav(view, text) {
  const after = (chunk) => chunk + 8 + 2 * Math.ceil(view.getUint32(chunk + 4, true) / 2);
  const content = (name, at = 12) => {
    while (!text.startsWith(name, at)) at = after(at);
    return at + 8;
  };
  const [format, data] = [content("fmt "), content("data")];
  const [tag, count, block] = [0, 2, 12].map((offset) => view.getUint16(format + offset, true));
  const sampleAt = WAV_SAMPLES[`${tag === WAV_EXTENSIBLE ? view.getUint16(format + 24, true) : tag} ${block / count}`];
  // RF64 states no size here, and a recorder that was cut off states too little.
  const stated = view.getUint32(data - 4, true);
  const size = /^([\w ]{4}|ID3|TAG|[^]?$)/.test(text.substr(after(data - 8), 4)) ? stated : Infinity;
  const length = Math.floor(Math.min(size, text.length - data) / block);
  const channel = (_, c) => new Float32Array(length).map((_, n) => sampleAt(view, data + n * block + (c * block) / count));
  return { rate: view.getUint32(format + 4, true), read: sampleAt && (() => Array.from({ length: count }, channel)) };
}

function flac(view, text) {
  const rate = view.getUint32(18) >>> 12;
  let at = 4;
  for (let last = false; !last; at += 4 + (view.getUint32(at) & 0xffffff)) last = view.getUint8(at) > 127;
  // Each frame ends in its own checksum, which brings the checksum of all frames so far back to zero.
  const end = text.length - (text.startsWith("TAG", text.length - ID3V1_BYTES) ? ID3V1_BYTES : 0);
  return { rate, seconds: view.getUint32(22) / rate, damaged: checksum(copied(view, at, end), FLAC_POLYNOMIAL) !== 0 };
}

function mp4(view, text) {
  const track = text.indexOf("\0\0\0\0soun");
  if (track < 0) throw new Problem("not-audio");
  const box = (name) => text.indexOf(name, track) + 8;
  // A sound track's clock ticks at its sample rate.
  const header = text.lastIndexOf("mdhd", track) + 4;
  const long = view.getUint8(header);
  const rate = view.getUint32(header + (long ? 20 : 12));
  const seconds = view.getUint32(header + (long ? 28 : 16)) / rate;
  const codec = box("stsd") + 8;
  if (!text.startsWith("alac", codec)) return { rate, seconds };
  const settings = text.indexOf("alac", codec + 4) + 8;
  return { rate, seconds, read: () => decodeAlac(view, settings, view.getUint32(box("stco") + 4), Math.round(seconds * rate)) };
}

function ogg(view, text) {
  let [at, damaged] = [0, false];
  const lastPages = new Map(); // by stream; a page that is lost whole leaves a gap in their numbers
  while (text.startsWith("OggS", at) && at + 27 + 255 < text.length) {
    const segments = copied(view, at + 27, at + 27 + view.getUint8(at + 26));
    const end = at + 27 + segments.length + segments.reduce((sum, size) => sum + size, 0);
    const page = copied(view, at, end).fill(0, 22, 26);
    damaged ||= end <= text.length && checksum(page, OGG_POLYNOMIAL) !== view.getInt32(at + 22, true);
    const [stream, number] = [14, 18].map((offset) => view.getUint32(at + offset, true));
    damaged ||= lastPages.has(stream) && number !== lastPages.get(stream) + 1;
    lastPages.set(stream, number);
    at = end;
  }
  const rate = text.slice(0, 64).includes("OpusHead") ? OPUS_RATE : view.getUint32(text.indexOf("vorbis") + 11, true);
  return { rate, damaged: damaged || text.includes("OggS", at + 1) };
}

/** Junk at either end is passed over. A hole between frames is damage. */
function mp3(view) {
  function frameAt(at) {
    const header = at + 4 <= view.byteLength ? view.getUint32(at) : 0;
    if (header >>> 21 !== 0x7ff || ((header >>> 17) & 3) !== 1) return undefined;
    const version = (header >>> 19) & 3;
    const rate = MP3_RATES[version]?.[(header >>> 10) & 3];
    const kbits = (version === 3 ? MP3_KBITS : MP3_LOW_KBITS)[((header >>> 12) & 15) - 1];
    return rate && kbits && { rate, next: at + Math.floor(((version === 3 ? 144e3 : 72e3) * kbits) / rate) + ((header >>> 9) & 1) };
  }
  const startsRun = (at, frames = 4) => !frames || (frameAt(at) && startsRun(frameAt(at).next, frames - 1));
  const nextRun = (at) => {
    while (at < view.byteLength && !startsRun(at)) at++;
    return at;
  };
  let at = nextRun(0);
  if (!frameAt(at)) throw new Problem("not-audio");
  const { rate } = frameAt(at);
  while (frameAt(at)) at = frameAt(at).next;
  return { rate, damaged: nextRun(at) < view.byteLength };
}

const copied = (view, start, end) => new Uint8Array(view.buffer.slice(view.byteOffset + start, view.byteOffset + end));

/** A cyclic redundancy check, in the upper bits if the `polynomial` is shorter than 32. */
function checksum(bytes, polynomial) {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) sum = (sum << 1) ^ (sum < 0 ? polynomial : 0);
  }
  return sum;
}
