// Keeps the bar above an archived page, and the address, true of what the frame shows.
const frame = document.querySelector("iframe");
let next = null; // where the frame is going; a picture or other file cannot say that it has arrived
let asked = 0;

async function show(address, isNewDocument) {
  const turn = isNewDocument ? ++asked : asked;
  const answer = await fetch(`/about?${new URLSearchParams({ address })}`);
  if (!answer.ok || turn !== asked) return;
  const { url, captured } = await answer.json();
  history.replaceState(null, "", `/${url}`);
  document.querySelector("#url").textContent = url;
  if (isNewDocument) document.querySelector("#captured").textContent = captured;
}

addEventListener("message", ({ source, origin, data }) => {
  if (source !== frame.contentWindow || typeof data?.address !== "string") return;
  if (data.event === "leaving") next = data.address;
  else if (data.address.startsWith(`${origin}/`)) {
    next = null;
    document.title = data.title || document.title;
    show(data.address, data.event === "opened");
  }
});
frame.addEventListener("load", () => next && show(next, true));
addEventListener("hashchange", () => location.reload());
frame.src = frame.dataset.address + location.hash;
