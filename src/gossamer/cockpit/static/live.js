// Fetches the address in <body data-refresh> ("." is this page) and swaps the [data-live] regions that changed.
const LEAST_WAIT = 1500;
const REST = 30; // times as long as the server took, so that watching costs a crawl little

const regions = (page) => [...page.querySelectorAll("[data-live]")];
const shown = new Map(regions(document).map((region) => [region.id, region.innerHTML]));
let pressed = false;
addEventListener("pointerdown", () => (pressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(name, () => (pressed = false));

function inUse(region) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && region.contains(selection.anchorNode);
  return pressed || selected || region.querySelector("[data-hold], [aria-busy], details[open]");
}

function swap(region, fresh) {
  const stops = () => [...region.querySelectorAll("a, button, summary")];
  const place = stops().indexOf(document.activeElement);
  shown.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  stops()[place]?.focus({ preventScroll: true });
  region.dispatchEvent(new Event("swapped"));
}

// Returns whether every region is up to date.
function apply(page) {
  let complete = true;
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (!region || shown.get(fresh.id) === fresh.innerHTML) continue;
    if (inUse(region)) complete = false;
    else swap(region, fresh);
  }
  return complete;
}

export async function keepFresh(say) {
  let source = document.body.dataset.refresh;
  let wait = LEAST_WAIT;
  let troubled = false;
  while (source) {
    await new Promise((resume) => setTimeout(resume, wait));
    if (document.hidden) continue;
    try {
      const response = await fetch(source === "." ? location.href : source);
      if (response.status === 401) return say("The server has a new token. Open the link it printed, or reload to sign in.");
      if (!response.ok) return say("This view can no longer be updated. Reload it to see why.");
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (apply(page)) source = page.body.dataset.refresh;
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
