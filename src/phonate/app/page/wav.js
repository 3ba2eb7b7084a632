/** The samples exactly, as a mono WAV of 32-bit floats. */
export function wav({ samples, rate }) {
  const [float, channels, bytes] = [3, 1, 4];
  const header = [
    "RIFF", Uint32Array.of(36 + samples.byteLength), "WAVE",
    "fmt ", Uint32Array.of(16), Uint16Array.of(float, channels), Uint32Array.of(rate, rate * bytes),
    Uint16Array.of(bytes, 8 * bytes),
    "data", Uint32Array.of(samples.byteLength),
  ];
  return new Blob([...header, samples], { type: "audio/wav" });
}
