// Every page works without scripts. These add live updates, rows in the form, and the graph's controls.
import "./form.js";
import "./graph.js";
import { keepFresh } from "./live.js";
import "./tables.js";
import "./times.js";

const toast = document.getElementById("toast");
let toastTimer;

function say(text, seconds) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  if (seconds) toastTimer = setTimeout(() => say(""), seconds * 1000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-back]")) history.back();
  if (target.matches("[data-download]")) say("Preparing the file. For a large crawl that can take minutes.", 6);
});

// A second press would start a second crawl.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || submitter?.matches("[data-stays]")) return;
  if (form.querySelector("[aria-busy]")) event.preventDefault();
  else submitter?.setAttribute("aria-busy", "true");
});

addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
});

for (const button of document.querySelectorAll("[data-back]")) button.hidden = false;
keepFresh(say);
