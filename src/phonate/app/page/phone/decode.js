// A saved recording, at its own rate. Browsers resample what they decode to their context's rate, with a
// filter that would move the score, and never say what the file's rate was. So that is read from its header.
import { Problem } from "./problems.js";
import settings from "./settings.js";

const MP3_RATES = { 3: [44100, 48000, 32000], 2: [22050, 24000, 16000], 0: [11025, 12000, 8000] };
const OPUS_RATE = 48000;

export async function decode(file) {
  const bytes = await file.arrayBuffer();
  const rate = statedRate(bytes);
  if (!rate) throw new Problem("not-audio");
  if (!settings.rates.includes(rate)) throw new Problem("unsupported-rate");
  const decoded = await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes).catch(() => {
    throw new Problem("damaged");
  });
  if (decoded.duration > settings.maxSeconds) throw new Problem("too-long");
  return { channels: Array.from({ length: decoded.numberOfChannels }, (_, n) => decoded.getChannelData(n)), rate };
}

function statedRate(bytes) {
  const text = new TextDecoder("latin1").decode(bytes); // one character for each byte
  const view = new DataView(bytes);
  const after = (mark, from = 0) => (text.includes(mark, from) ? text.indexOf(mark, from) + mark.length : -Infinity);
  try {
    if (text.startsWith("RIFF")) return view.getUint32(after("fmt ") + 8, true);
    if (text.startsWith("fLaC")) return view.getUint32(18) >>> 12;
    // A sound track's clock ticks at its sample rate.
    if (text.startsWith("ftyp", 4)) {
      const header = text.lastIndexOf("mdhd", after("\0\0\0\0soun")) + 4;
      return view.getUint32(header + (view.getUint8(header) ? 20 : 12));
    }
    if (text.slice(0, 4096).includes("OpusHead")) return OPUS_RATE;
    if (text.startsWith("OggS")) return view.getUint32(after("vorbis") + 5, true);
    const tag = text.startsWith("ID3") ? [6, 7, 8, 9].reduce((size, at) => (size << 7) | view.getUint8(at), 0) + 10 : 0;
    const frame = view.getUint32(tag);
    const isMp3 = frame >>> 21 === 0x7ff && ((frame >>> 17) & 3) === 1;
    return isMp3 ? MP3_RATES[(frame >>> 19) & 3]?.[(frame >>> 10) & 3] : undefined;
  } catch {
    return undefined; // the header is cut short
  }
}
