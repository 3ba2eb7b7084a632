// Loads the page's program. It needs no other file, so it can still offer another try when one fails to arrive.
import("./main.js").catch((error) => {
  console.error(error);
  const main = document.querySelector("main");
  main.replaceChildren(document.getElementById("not-started").content.cloneNode(true));
  main.dataset.screen = "problem";
  main.querySelector("button").addEventListener("click", () => location.reload());
});
