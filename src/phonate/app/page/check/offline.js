// Installing the service worker, and saying on the first screen what it has ready.
import * as scorer from "./scorer.js";
import { html } from "./screens.js";
import { say } from "./words.js";

let registration;

/** The page works without it. */
export async function keepForOffline() {
  registration ??= await navigator.serviceWorker?.register("service-worker.js").catch(() => undefined);
  if (!registration || scorer.uploads) return;
  const follow = () => registration.installing?.addEventListener("statechange", showOfflineState);
  registration.onupdatefound = follow;
  follow();
  showOfflineState();
}

export function showOfflineState() {
  const place = document.getElementById("offline");
  if (!place || scorer.uploads || !registration?.active) return;
  if (!registration.waiting) return place.replaceChildren(html("p", { class: "hint" }, say("offline.ready")));
  const update = html("button", { class: "plain" }, say("offline.update"));
  update.addEventListener("click", () => {
    const worker = registration.waiting;
    if (!worker) return location.reload(); // another tab has changed over
    worker.addEventListener("statechange", () => worker.state === "activated" && location.reload());
    worker.postMessage("change over");
  });
  place.replaceChildren(html("p", {}, say("offline.waiting")), update);
  document.querySelector("main h1").after(place);
}
