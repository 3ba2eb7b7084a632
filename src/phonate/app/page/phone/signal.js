// The arithmetic behind the phone's quality gate.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const median = (values) => percentile(values, 50);
export const decibels = (power) => 10 * Math.log10(power);
export const series = (length, value) => Array.from({ length: Math.max(0, length) }, (_, n) => value(n));

/** NaN of no values. */
export function percentile(values, percent) {
  const sorted = Float64Array.from(values).sort();
  const place = ((sorted.length - 1) * percent) / 100;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below === above ? (below ?? NaN) : below + (above - below) * (place % 1);
}

/** `summary` of each value with `reach` neighbours on both sides. */
export const sliding = (values, reach, summary) =>
  values.map((_, n) => summary(values.slice(Math.max(0, n - reach), n + reach + 1)));

/** The start and stop of each stretch of true. */
export function runs(mask) {
  const found = [];
  mask.forEach((on, n) => {
    if (on && !mask[n - 1]) found.push([n, n]);
    if (on) found.at(-1)[1]++;
  });
  return found;
}

export function dot(a, aStart, b, bStart, length) {
  let total = 0;
  for (let n = 0; n < length; n++) total += a[aStart + n] * b[bStart + n];
  return total;
}

/** A short windowed sinc: good enough for levels and periods, though not for a model's features. */
export function downsampled(samples, rate, target) {
  if (rate === target) return samples;
  const [ratio, phases] = [rate / target, 64];
  const reach = Math.ceil(3 * ratio);
  const filters = series(phases, (phase) => {
    const taps = Float32Array.from({ length: 2 * reach }, (_, n) => {
      const distance = n - reach + 1 - phase / phases;
      const angle = (Math.PI * distance) / ratio;
      return (angle ? Math.sin(angle) / angle : 1) * Math.cos((Math.PI * distance) / (2 * reach)) ** 2;
    });
    const gain = sum(taps);
    return taps.map((tap) => tap / gain);
  });
  const padded = new Float32Array(samples.length + 2 * reach);
  padded.set(samples, reach - 1);
  const result = new Float32Array(Math.floor(samples.length / ratio));
  for (let n = 0; n < result.length; n++) {
    const place = Math.round(n * ratio * phases);
    result[n] = dot(filters[place % phases], 0, padded, Math.floor(place / phases), 2 * reach);
  }
  return result;
}

/** A second-order Butterworth filter. */
export function highPassed(samples, rate, cutoffHz) {
  const warped = Math.tan((Math.PI * cutoffHz) / rate);
  const gain = 1 / (1 + Math.SQRT2 * warped + warped ** 2);
  const [a1, a2] = [2 * (warped ** 2 - 1) * gain, (1 - Math.SQRT2 * warped + warped ** 2) * gain];
  const filtered = new Float32Array(samples.length);
  for (let n = 0, x1 = samples[0], x2 = x1, y1 = 0, y2 = 0; n < samples.length; n++) {
    filtered[n] = gain * (samples[n] - 2 * x1 + x2) - a1 * y1 - a2 * y2;
    x2 = x1;
    x1 = samples[n];
    y2 = y1;
    y1 = filtered[n];
  }
  return filtered;
}

/** |DFT|² of every whole windowed frame, on the smallest power of two that holds one. */
export function powerSpectra(samples, window, hop) {
  const size = 2 ** Math.ceil(Math.log2(window.length));
  const turns = [Math.cos, Math.sin].map((part) => new Float64Array(size / 2).map((_, k) => part((-2 * Math.PI * k) / size)));
  const order = new Uint32Array(size);
  for (let n = 1; n < size; n++) order[n] = (order[n >> 1] >> 1) | (n & 1 ? size >> 1 : 0);
  const [real, imaginary] = [new Float64Array(size), new Float64Array(size)];
  return series(Math.floor((samples.length - window.length) / hop) + 1, (frame) => {
    real.fill(0);
    imaginary.fill(0);
    for (let n = 0; n < window.length; n++) real[order[n]] = samples[frame * hop + n] * window[n];
    butterflies(real, imaginary, ...turns);
    const power = new Float64Array(size / 2 + 1);
    for (let k = 0; k < power.length; k++) power[k] = real[k] * real[k] + imaginary[k] * imaginary[k];
    return power;
  });
}

function butterflies(real, imaginary, cosines, sines) {
  for (let half = 1, stride = real.length / 2; half < real.length; half *= 2, stride >>= 1) {
    for (let start = 0; start < real.length; start += 2 * half) {
      for (let a = start, b = start + half, k = 0; a < start + half; a++, b++, k += stride) {
        const re = real[b] * cosines[k] - imaginary[b] * sines[k];
        const im = real[b] * sines[k] + imaginary[b] * cosines[k];
        real[b] = real[a] - re;
        imaginary[b] = imaginary[a] - im;
        real[a] += re;
        imaginary[a] += im;
      }
    }
  }
}
