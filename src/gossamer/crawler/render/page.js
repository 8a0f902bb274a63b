// Runs beside a page's own scripts, which can neither see nor change it.

function* elementsOf(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elementsOf(element.shadowRoot);
  }
}

// Changes while the page is still building itself.
function measure() {
  const elements = [...elementsOf(document)];
  const text = document.body?.innerText?.trim().length ?? 0;
  const blank = text < 200 && !elements.some((element) => element.matches("a[href]"));
  return { elements: elements.length, text, blank, loaded: document.readyState === "complete" };
}

// The nodes that are shown inside a node, through shadow roots and slots.
function shownChildren(node) {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
}

// HTML that says without scripts what the page says with them.
function serialise(url, destination, limit) {
  const inert = document.implementation.createHTMLDocument();
  const root = inert.importNode(document.documentElement ?? inert.documentElement, false);
  const pending = document.documentElement ? [[document.documentElement, root]] : [];
  while (pending.length) {
    const [node, copy] = pending.pop();
    for (const child of shownChildren(node)) {
      if (!child.matches?.("noscript, meta[charset], meta[http-equiv=content-type i]")) {
        pending.push([child, copy.appendChild(inert.importNode(child, false))]);
      }
    }
  }
  const add = (tag, attributes) => {
    const element = inert.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    (root.querySelector("head") ?? root).prepend(element);
  };
  if (destination) add("meta", { "http-equiv": "refresh", content: `0;url=${destination}` });
  // A router may have moved the page, and with it the meaning of relative links.
  if (!root.querySelector("base[href]") && document.baseURI.split("#")[0] !== url) {
    add("base", { href: document.baseURI });
  }
  add("meta", { charset: "utf-8" });
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return (doctype + root.outerHTML).slice(0, limit).toWellFormed();
}
