// Showing one of the page's templates at a time. Text goes in as text, never as markup.

// A tremor often taps twice. The second tap must not land on the next screen's button.
const SETTLING_MS = 600;

const main = document.querySelector("main");
let settling;

/**
 * Show the template `name`. `slots` fills each data-slot with text or nodes, and an element with a data-if
 * stays only if that key of `when` is true. Resolves to the data-choice of the button that is pressed.
 */
export function show(name, { step = "", slots = {}, when = {} } = {}) {
  const screen = document.getElementById(name).content.cloneNode(true);
  for (const element of screen.querySelectorAll("[data-if]")) if (!when[element.dataset.if]) element.remove();
  main.replaceChildren(screen);
  main.dataset.screen = name;
  fill(slots);
  document.getElementById("step").textContent = step;

  main.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => main.classList.remove("settling"), SETTLING_MS);

  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · Voice check`;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  window.scrollTo(0, 0);
  return new Promise((resolve) => {
    for (const button of main.querySelectorAll("[data-choice]")) {
      button.addEventListener("click", () => resolve(button.dataset.choice));
    }
  });
}

export function fill(slots) {
  for (const [name, content] of Object.entries(slots)) {
    main.querySelector(`[data-slot=${name}]`)?.replaceChildren(...[content ?? ""].flat());
  }
}

export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}
