// The campaign form: its rows and chips, the browser's time zone, and edits that are not yet saved.
const form = document.querySelector("form.campaign");
const RUNS = ["resume", "retry", "refresh"];
const MOST_CHIPS = 30;
const DAY = 86_400_000;

const markUnsaved = () => form.toggleAttribute("data-unsaved", true);

function noteEdit({ name }) {
  markUnsaved();
  // The words that were learnt from an example are not those of another address.
  if (name.endsWith("].source")) form.elements[name.replace(/source$/, "terms")].value = "";
}

function isEdited(control) {
  if (control.options) return [...control.options].some((option) => option.selected !== option.defaultSelected);
  return control.type === "checkbox" ? control.checked !== control.defaultChecked : control.value !== control.defaultValue;
}

function addRow(button) {
  const last = button.previousElementSibling;
  const row = last.cloneNode(true);
  for (const input of row.querySelectorAll("input")) {
    input.name = input.name.replace(/\[(\d+)\]/, (_, number) => `[${Number(number) + 1}]`);
    input.value = "";
    input.removeAttribute("aria-invalid");
    input.removeAttribute("data-doubtful");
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
  markUnsaved();
}

// Under a list of patterns, a button for each line that takes it out.
function offerChips(list) {
  const chips = Object.assign(document.createElement("p"), { className: "chips" });
  const lines = () => list.value.split("\n").filter((line) => line.trim());
  const chip = (line, place) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: line });
    button.ariaLabel = `Remove ${line}`;
    button.addEventListener("click", () => {
      list.value = lines().filter((_, other) => other !== place).join("\n");
      list.dispatchEvent(new Event("input", { bubbles: true }));
      (chips.children[place] ?? list).focus();
    });
    return button;
  };
  const draw = () => chips.replaceChildren(...lines().slice(0, MOST_CHIPS).map(chip));
  list.addEventListener("input", draw);
  list.after(chips);
  draw();
}

// A day and time in UTC as the browser's clock shows them. Null in the hour that the clocks go through twice.
function inOwnZone(day, time, isEnd) {
  if (!day) return ["", time];
  const when = new Date(Date.parse(`${day}T${time || "00:00"}Z`) + (isEnd && !time ? DAY : 0));
  const shown = new Date(when - when.getTimezoneOffset() * 60_000);
  const clock = shown.toISOString().slice(11, 19).replace(/:00$/, "");
  if (Date.parse(shown.toISOString().slice(0, 19)) !== when.getTime()) return null;
  if (clock !== "00:00") return [shown.toISOString().slice(0, 10), clock];
  return [new Date(shown - (isEnd ? DAY : 0)).toISOString().slice(0, 10), ""];
}

function useOwnZone(zone) {
  const moments = [...form.querySelectorAll("[data-moment]")];
  const own = moments.map(({ children: [day, time], dataset }) => inOwnZone(day.defaultValue, time.defaultValue, dataset.moment === "end"));
  if (own.includes(null)) return;
  // As defaults, they give way to what the browser puts back after Back.
  moments.forEach(({ children: [day, time] }, place) => ([day.defaultValue, time.defaultValue] = own[place]));
  zone.defaultValue = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function reveal(control) {
  const section = control?.closest("details");
  if (section) section.open = true;
  return section;
}

function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (reveal(target)) (target.querySelector("[aria-invalid]") ?? target.querySelector("input") ?? target).focus();
}

// The heading's Start and Continue would crawl under the settings as they were, so they save first.
function saveBeforeRunning(event) {
  const { target, submitter } = event;
  if (target === form || !form.matches("[data-unsaved]") || !RUNS.includes(submitter?.value)) return;
  event.preventDefault();
  event.stopPropagation();
  const save = document.getElementById("save");
  const usual = save.value;
  save.value = submitter.value;
  form.requestSubmit(save);
  save.value = usual;
}

function warnOfLoss(event) {
  if (!form.matches("[data-unsaved]") || form.querySelector("[aria-busy]") || document.activeElement.matches("[data-stays]")) return;
  event.preventDefault();
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
}

if (form) {
  form.addEventListener("click", ({ target }) => {
    if (target.matches("[data-add]")) addRow(target);
    if (target.matches("[data-remove]")) removeRow(target);
  });
  form.addEventListener("input", ({ target }) => noteEdit(target));
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.dataset.enter) return;
    event.preventDefault();
    document.getElementById(event.target.dataset.enter).click();
  });
  // A browser cannot point to a half-typed date in a folded section, and would just do nothing.
  form.addEventListener("invalid", ({ target }) => reveal(target), true);
  addEventListener("submit", saveBeforeRunning, true);
  addEventListener("beforeunload", warnOfLoss);
  addEventListener("hashchange", revealTarget);

  for (const button of form.querySelectorAll("[data-add], [data-remove]")) button.hidden = false;
  form.querySelectorAll("[data-chips]").forEach(offerChips);
  document.getElementById("zones").append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => new Option(name)));
  if (form.elements.zone.matches("[data-unset]")) useOwnZone(form.elements.zone);
  // What was typed before this script ran, or was put back by the browser, came with no event.
  const noteEarlierEdits = () => [...form.querySelectorAll("input, select, textarea")].filter(isEdited).forEach(noteEdit);
  noteEarlierEdits();
  addEventListener("pageshow", noteEarlierEdits);
  revealTarget();
}
