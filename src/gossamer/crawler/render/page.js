// Runs beside a page's own scripts, which can neither see nor change it.

const inert = document.implementation.createHTMLDocument(); // where copies load nothing

// Puts a question to guard.js.
const asks = (question) => !dispatchEvent(new Event(`gossamer:${question}`, { cancelable: true }));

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
  const loaded = document.readyState === "complete";
  return { elements: elements.length + countLostRows(), text, blank, loaded, waiting: asks("waiting") };
}

// The nodes that are shown inside a node, through shadow roots and slots.
function shownChildren(node) {
  if (node instanceof HTMLStyleElement && !node.textContent.trim() && node.sheet) {
    const rules = [...node.sheet.cssRules].map((rule) => rule.cssText); // which a script has put there
    return [new Text(rules.join("\n").replaceAll("</", "<\\/"))];
  }
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : (node.shadowRoot?.childNodes ?? allRows(node) ?? node.childNodes);
}

// HTML that says without scripts what the page says with them.
function serialise(url, destination, limit) {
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
