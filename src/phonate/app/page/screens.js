// Showing one of the page's templates at a time. Text goes in as text, never as markup.
import { Problem } from "./problems.js";
import { sayRichly } from "./words.js";

// A tremor often taps twice. The second tap must not land on the next screen's button.
const SETTLING_MS = 600;

const main = document.querySelector("main");
let settling;
let goBack;

/**
 * A copy of the template `name`. An element with a data-if stays only if that key of `when` is true, and each
 * data-say gets those words of the catalogue, with `values` in their braces.
 */
export function part(name, { when = {}, values = {} } = {}) {
  const copy = document.getElementById(name).content.cloneNode(true);
  for (const element of copy.querySelectorAll("[data-if]")) if (!when[element.dataset.if]) element.remove();
  for (const element of copy.querySelectorAll("[data-say]")) element.append(...sayRichly(element.dataset.say, values));
  return copy;
}

/**
 * Show a `part` as the screen, with text or nodes from `slots` in each data-slot. Resolves to the data-choice of
 * the button that is pressed. The phone's Back chooses `back`, which by default is the choice "back" if the screen
 * has one. Elsewhere it does nothing, except that it leaves the page from the `first` screen.
 */
export function show(name, { step = "", slots = {}, back, first = false, ...details } = {}) {
  main.replaceChildren(part(name, details));
  main.dataset.screen = name;
  fill(slots);
  document.getElementById("step").textContent = step;

  main.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => main.classList.remove("settling"), SETTLING_MS);

  const heading = main.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  window.scrollTo(0, 0);
  return new Promise((resolve) => {
    for (const button of main.querySelectorAll("[data-choice]")) {
      button.addEventListener("click", () => resolve(button.dataset.choice));
    }
    back ??= main.querySelector("[data-choice=back]") && "back";
    goBack = first ? undefined : () => back && resolve(back);
  });
}

/** Show "working" with the words under `key` while `work(signal)` runs. The person may abort a long wait. */
export function whileWorking(key, work) {
  const waiting = new AbortController();
  const slots = { title: sayRichly(`${key}.title`), advice: sayRichly(`${key}.advice`) };
  const stopped = show("working", { slots }).then(() => {
    waiting.abort();
    throw new Problem("no-answer");
  });
  return Promise.race([stopped, work(waiting.signal)]);
}

// The page has two entries in the history and stays on the second, so Back arrives here as a step to the first.
// Browsers skip an entry that was added without a tap.
document.addEventListener("click", () => {
  if (history.state === "inside") return;
  history.replaceState("entrance", "");
  history.pushState("inside", "");
});
window.addEventListener("popstate", ({ state }) => {
  if (state !== "entrance") return;
  if (!goBack) return history.back();
  history.forward();
  goBack();
});

export function fill(slots) {
  for (const [name, content] of Object.entries(slots)) {
    main.querySelector(`[data-slot=${name}]`)?.replaceChildren(...[content ?? ""].flat());
  }
}

export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

/** A button that makes `show` resolve to `choice`, with the catalogue's words for `key`. */
export const button = (choice, key) => html("button", { "data-choice": choice }, sayRichly(key));

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}
