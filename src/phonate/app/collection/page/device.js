// What made a recording, as far as the browser tells.

// The first that the user agent holds. Android's names Linux too, and an iPhone's names the Mac.
const SYSTEMS = { iPhone: "iPhone", iPad: "iPad", Android: "Android", CrOS: "Chromebook", Macintosh: "Mac", Windows: "Windows", Linux: "Linux" };

/** Such as "Android Pixel 7". Only Chromium's browsers give the model. */
export async function device() {
  const system = SYSTEMS[Object.keys(SYSTEMS).find((mark) => navigator.userAgent.includes(mark))] ?? "";
  const details = await navigator.userAgentData?.getHighEntropyValues(["model"]).catch(() => undefined);
  const isTablet = system === "Mac" && navigator.maxTouchPoints > 1; // an iPad says that it is a Mac
  return printable(`${isTablet ? "iPad" : system} ${details?.model ?? ""}`, 80);
}

export const browser = () => printable(navigator.userAgent, 300);

const printable = (text, length) => [...text.replace(/\p{C}/gu, "").trim()].slice(0, length).join("");
