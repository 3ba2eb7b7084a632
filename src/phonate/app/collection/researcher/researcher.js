// The researcher's page. The credential leaves the address at once, and lasts as long as the tab.
const [, given] = location.hash.match(/^#token=([\w.~-]+)$/) ?? [];
if (given) sessionStorage.setItem("token", given);
history.replaceState(null, "", location.pathname);
window.addEventListener("hashchange", () => location.reload());

const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
const response = await fetch("api/progress", { headers }).catch(() => undefined);
if (response?.ok) {
  document.querySelector("main").innerHTML = await response.text(); // the server has escaped all text in it
} else {
  document.getElementById("status").textContent =
    response?.status === 401
      ? "Open the link that phonate collect printed when it last started."
      : "The server does not answer. Reload the page to try again.";
}
