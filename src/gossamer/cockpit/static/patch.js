// Brings a region in line with a newer copy, and leaves alone the focus, what was typed and what was unfolded.
const STOPS = "a[href], button, summary, input:not([type=hidden]), select";

const edited = new WeakSet();
addEventListener("input", ({ target }) => edited.add(target));
addEventListener("submit", ({ target }) => [...target.elements].forEach((control) => edited.delete(control)));

const idOf = (node) => node.getAttribute?.("id") ?? null;

function patchAttributes(element, fresh) {
  for (const { name } of [...element.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

// Nodes are paired by their ids, or else in order. None is moved, since that would take the focus from it.
function patchChildren(parent, fresh) {
  let next = parent.firstChild;
  const removeUpTo = (end) => {
    while (next !== end) {
      const gone = next;
      next = gone.nextSibling;
      gone.remove();
    }
  };
  for (const node of [...fresh.childNodes]) {
    let twin = next;
    while (idOf(node) && twin && idOf(twin) !== idOf(node)) twin = twin.nextSibling;
    if (twin?.nodeName !== node.nodeName || idOf(twin) !== idOf(node)) {
      parent.insertBefore(node, next);
      continue;
    }
    removeUpTo(twin);
    next = twin.nextSibling;
    if (twin.isEqualNode(node) || edited.has(twin)) continue;
    if (twin.nodeType === Node.ELEMENT_NODE) {
      patchAttributes(twin, node);
      patchChildren(twin, node);
    } else {
      twin.nodeValue = node.nodeValue;
    }
  }
  removeUpTo(null);
}

// What a control does, by which it is found again when its row has moved.
const purposeOf = (stop) => idOf(stop) ?? stop.getAttribute("href") ?? `${stop.name} ${stop.value}`;

export function update(region, fresh) {
  const stops = () => [...region.querySelectorAll(STOPS)];
  const focused = document.activeElement;
  const hadFocus = focused !== region && region.contains(focused);
  const [place, purpose] = [stops().indexOf(focused), purposeOf(focused)];

  const chosen = region.value; // of a menu
  region.hidden = fresh.hidden;
  // Scripts keep state on the elements of some regions, which must therefore be new ones.
  if (region.dataset.live === "whole") region.replaceChildren(...fresh.childNodes);
  else patchChildren(region, fresh);
  if (chosen) region.value = chosen;

  if (!hadFocus || (focused.isConnected && purposeOf(focused) === purpose)) return;
  const now = stops();
  const heir = now.find((stop) => purposeOf(stop) === purpose) ?? now[Math.min(place, now.length - 1)];
  if (!heir) region.tabIndex = -1;
  (heir ?? region).focus({ preventScroll: true });
}
