// A saved recording's channels, at its own rate.
import { containerOf } from "./containers.js";
import { Problem } from "./problems.js";
import settings from "./settings.js";

const INT16_SCALE = 32768;
const MISSING_S = 0.25; // codecs pad and trim by less than this

export async function decode(file) {
  const { bytes, rate, seconds, damaged, read = () => byBrowser(bytes, rate) } = containerOf(await file.arrayBuffer());
  if (damaged) throw new Problem("damaged");
  if (!settings.rates.includes(rate)) throw new Problem("unsupported-rate");
  if (seconds > settings.maxSeconds + MISSING_S) throw new Problem("too-long");
  const channels = await read();
  if (!channels[0]?.length || channels.length > settings.maxChannels) throw new Problem("not-audio");
  if (channels[0].length > settings.maxSeconds * rate) throw new Problem("too-long");
  if (channels[0].length < (seconds - MISSING_S) * rate) throw new Problem("damaged");
  return { channels: atFullScale(channels), rate };
}

/** Browsers resample what they decode to their context's rate, with a filter that would move the score. */
async function byBrowser(bytes, rate) {
  const decoded = await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes.slice().buffer).catch(() => {
    throw new Problem("undecodable");
  });
  return Array.from({ length: decoded.numberOfChannels }, (_, n) => decoded.getChannelData(n));
}

/** As in Python: some programs store 16-bit values as floats without scaling them, and anything larger is damage. */
function atFullScale(channels) {
  const peak = Math.max(...channels.map((channel) => channel.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0)));
  if (!(peak <= INT16_SCALE)) throw new Problem("damaged");
  return peak > settings.maxAmplitude ? channels.map((channel) => channel.map((sample) => sample / INT16_SCALE)) : channels;
}
