// Every page works without scripts. These add live updates, rows in the form, and the graph's controls.
import "./graph.js";
import { keepFresh } from "./live.js";
import "./tables.js";

const toast = document.getElementById("toast");
let toastTimer;

function say(text, seconds) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  if (seconds) toastTimer = setTimeout(() => say(""), seconds * 1000);
}

function addRow(button) {
  const last = button.previousElementSibling;
  const row = last.cloneNode(true);
  for (const input of row.querySelectorAll("input")) {
    input.name = input.name.replace(/\[(\d+)\]/, (_, number) => `[${Number(number) + 1}]`);
    input.value = "";
    input.removeAttribute("aria-invalid");
  }
  last.after(row);
  row.querySelector("input").focus();
}

function removeRow(button) {
  const row = button.closest(".entry");
  const add = row.parentElement.querySelector("[data-add]");
  if (row.parentElement.querySelectorAll(".entry").length === 1) addRow(add);
  else add.focus();
  row.remove();
}

function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const section = target?.closest("details");
  if (!section) return;
  section.open = true;
  (target.querySelector("[aria-invalid]") ?? target.querySelector("input") ?? target).focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) addRow(target);
  if (target.matches("[data-remove]")) removeRow(target);
  if (target.matches("[data-back]")) history.back();
  if (target.matches("[data-download]")) say("Preparing the file. For a large crawl that can take minutes.", 6);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.dataset.enter) return;
  event.preventDefault();
  document.getElementById(event.target.dataset.enter).click();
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
addEventListener("hashchange", revealTarget);

for (const button of document.querySelectorAll("[data-add], [data-remove], [data-back]")) button.hidden = false;
revealTarget();
keepFresh(say);
