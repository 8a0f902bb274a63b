// Keeps the [data-live] regions of a page up to date.
//
// <body data-refresh> names what to poll: "." is this page. Anything else may be a cheap part of it, and the whole
// page is then fetched only while <body data-stamp> keeps changing.
import { update } from "./patch.js";

const LEAST_WAIT = 1500;
const REST = 30; // times as long as the server took, so that watching costs a crawl little

const regions = (page) => [...page.querySelectorAll("[data-live]:not([data-live] *)")];
const shown = new Map(regions(document).map((region) => [region.id, region.innerHTML]));
let pressed = false;
addEventListener("pointerdown", () => (pressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(name, () => (pressed = false));

function inUse(region) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  return pressed || selected || region.querySelector("[data-hold], [aria-busy]");
}

// Returns whether every region is up to date.
function apply(page) {
  let complete = true;
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (!region || shown.get(fresh.id) === fresh.innerHTML) continue;
    if (inUse(region)) {
      complete = false;
      continue;
    }
    shown.set(region.id, fresh.innerHTML);
    update(region, fresh);
    region.dispatchEvent(new Event("swapped"));
  }
  return complete;
}

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

let isDue = false;
let wake = () => {};

async function rest(milliseconds) {
  if (!isDue) await new Promise((resume) => setTimeout((wake = resume), milliseconds));
  isDue = false;
}

function refreshNow() {
  isDue = true;
  wake();
}

// A button marked data-in-place sends its form without leaving the page, so the focus and the view stay.
async function submitInPlace(form, button, say) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  const page = response && (await parsed(response));
  button.removeAttribute("aria-busy");
  if (!response) {
    say("The server does not answer, so nothing was done.", 10);
  } else if (response.ok) {
    // It leads back to this campaign, unless more is needed first, such as a login.
    if (!location.pathname.startsWith(new URL(response.url).pathname)) location.assign(response.url);
  } else if (response.status === 401) {
    button.removeAttribute("data-in-place"); // the sign-in page keeps what was sent
    form.requestSubmit(button);
  } else {
    say(page.querySelector("main p").textContent, 10);
  }
  refreshNow();
}

export async function keepFresh(say) {
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || !event.submitter?.matches("[data-in-place]")) return;
    event.preventDefault();
    submitInPlace(event.target, event.submitter, say);
  });
  document.addEventListener("visibilitychange", refreshNow);

  const hasView = Boolean(document.querySelector("main [data-live]"));
  let { refresh: source, stamp } = document.body.dataset;
  let wait = LEAST_WAIT;
  let troubled = false;
  while (source) {
    await rest(wait);
    if (document.hidden) continue;
    try {
      const response = await fetch(source === "." ? location.href : source);
      if (response.status === 401) return say("The server has a new token. Open the link it printed, or reload to sign in.");
      if (!response.ok) return say("This view can no longer be updated. Reload it to see why.");
      const page = await parsed(response);
      const hasMoved = hasView && page.body.dataset.stamp !== stamp;
      if (hasMoved && source !== ".") {
        source = ".";
        refreshNow();
        continue;
      }
      if (apply(page) && !hasMoved) source = page.body.dataset.refresh;
      stamp = page.body.dataset.stamp;
      const took = Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0);
      wait = Math.min(Math.max(LEAST_WAIT, REST * took), 6000);
      if (troubled) say("");
      troubled = false;
    } catch {
      say("The server does not answer. Crawls go on without it, and this page keeps trying.");
      troubled = true;
    }
  }
}
