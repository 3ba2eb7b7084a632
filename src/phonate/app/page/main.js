// The way through the page. `scorer.js` is the server's or the phone's own.
import { Problem, wordsFor } from "./problems.js";
import { guidedRecording } from "./recording.js";
import { purpose, showResult } from "./result.js";
import * as scorer from "./scorer.js";
import { show } from "./screens.js";
import settings from "./settings.js";

async function loadModel() {
  for (;;) {
    show("working", { slots: { title: "Getting ready", advice: "The first time can take a little while." } });
    try {
      return await scorer.prepare();
    } catch (problem) {
      const slots = wordsFor(new Problem("not-loaded"));
      await (problem.code === "no-token" ? show("locked") : show("problem", { slots, when: { reload: true } }));
      if (!scorer.uploads) location.reload(); // a runtime that failed to load stays failed
    }
  }
}

function askConsent(model) {
  return show("welcome", {
    slots: { purpose: purpose(model), host: location.hostname },
    when: { simulated: model?.simulated, uploads: scorer.uploads, private: !scorer.uploads },
  });
}

function askSeverity({ name, low, high, admitted: [least, most] }) {
  show("severity", { slots: { name: `“${name}”`, range: `${low} to ${high}` } });
  const input = document.getElementById("total");
  return new Promise((resolve) => {
    input.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const total = Number(input.value.trim().replace(",", ".") || NaN);
      if (total >= least && total <= most) return resolve(total);
      document.getElementById("total-error").textContent = Number.isNaN(total)
        ? "Please type your total as a number."
        : "That is far outside the totals in the study. Please check it.";
      input.ariaInvalid = "true";
      input.focus();
    });
  });
}

/** It may never resolve, if the person closes the chooser. */
function chooseFile() {
  const input = document.getElementById("file");
  input.value = "";
  input.click();
  return new Promise((resolve) => {
    input.onchange = () => resolve(input.files[0] && { file: input.files[0] });
  });
}

const offerMicrophone = () => show("microphone", { step: "Step 1 of 3" });

/** Keeps offering a way forward until there is a result. */
async function check(severity) {
  let offer = offerMicrophone;
  let choice = await offer();
  let sound;
  for (;;) {
    try {
      if (choice === "file") {
        // Not every browser says when its chooser is closed, so the screen's buttons stay alive meanwhile.
        const next = await Promise.race([chooseFile(), offer()]);
        if (!next?.file) {
          choice = next ?? (await offer());
          continue;
        }
        sound = next;
      } else if (choice === "record") {
        sound = undefined;
        sound = await guidedRecording();
      }
      if (sound) return await answer(sound, severity);
      offer = offerMicrophone;
    } catch (problem) {
      const { resend, noRetry, ...slots } = wordsFor(problem);
      slots.retry = resend ? "Make a new recording" : sound?.file ? "Use the microphone" : "Try again";
      offer = () => show("problem", { slots, when: { resend, record: !noRetry, file: !resend } });
    }
    choice = await offer();
  }
}

async function answer(sound, severity) {
  if (sound.file?.size > settings.maxBytes) throw new Problem("too-large");
  show("working", { slots: { title: "Thank you", advice: "Checking your recording" } });
  const report = await scorer.score(sound, { severity });
  const { result, message } = report.screening ?? report.measurement;
  if (result === "refused") throw new Problem(report.advice.refusal, message);
  return report;
}

const model = await loadModel();
// After loading, so that the large files come from the browser's cache. The page works without it.
navigator.serviceWorker?.register("service-worker.js").catch(() => {});
for (;;) {
  await askConsent(model);
  const severity = model?.severity ? await askSeverity(model.severity) : undefined;
  await showResult(await check(severity), model, severity);
}
