// Runs first in every archived page, and leads the addresses that its scripts make into the archive.
// It is no guard: the server's policy blocks whatever gets past it.
(() => {
  const home = new URL(document.currentScript.src);
  const scheme = location.hostname.slice(0, -home.hostname.length - 1).match(/\.(https?)(-\d+)?$/)[1];
  document.currentScript.remove();

  // Each page was captured in an empty profile. With what another page left here, it might ask for other files.
  try {
    if (parent === top) for (const storage of [localStorage, sessionStorage]) storage.clear();
  } catch {} // the browser allows this frame no storage

  function inside(written) {
    const text = String(written).trim();
    const absolute = text.startsWith("//") ? `${scheme}:${text}` : text;
    if (!/^https?:\/\//i.test(absolute) || !URL.canParse(absolute)) return written;
    const url = new URL(absolute);
    if (url.hostname.endsWith(`.${home.hostname}`)) return url.href.replace(/^https/, "http");
    const label = url.hostname.replace(/[[\]]/g, "_").replaceAll(":", "-").replace(/\.$/, "._");
    const site = `${label}.${url.protocol.slice(0, -1)}${url.port && `-${url.port}`}`;
    return `http://${site}.${home.host}${url.pathname}${url.search}${url.hash}`;
  }
  const inList = (text) => String(text).replace(/(?<=^|[\s,])(https?:)?\/\/\S+/gi, inside);
  const inStyle = (text) => String(text).replace(/(?<=(url\(\s*["']?|@import\s*["']))(https?:)?\/\/[^\s"')]+/gi, inside);
  const ATTRIBUTES = { src: inside, href: inside, poster: inside, action: inside, srcset: inList, style: inStyle };

  function intercept(owner, name, change) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, values) => Reflect.apply(original, self, change(...values)),
      construct: (original, values, target) => Reflect.construct(original, change(...values), target),
    });
  }
  const first = (url, ...rest) => [url instanceof Request ? url : inside(url), ...rest];
  for (const name of ["fetch", "Request", "EventSource"]) intercept(window, name, first);
  intercept(XMLHttpRequest.prototype, "open", (method, url, ...rest) => [method, inside(url), ...rest]);
  intercept(Element.prototype, "setAttribute", (name, value) => [
    name,
    Object.hasOwn(ATTRIBUTES, name) ? ATTRIBUTES[name](value) : value,
  ]);
  const inMarkup = (text) => String(text).replace(/(?<=\s(src|href)=["']?)(https?:)?\/\/[^\s"'>]+/gi, inside);
  for (const name of ["write", "writeln"]) intercept(Document.prototype, name, (...texts) => texts.map(inMarkup));
  for (const name of ["pushState", "replaceState"]) {
    intercept(History.prototype, name, (state, title, url) => [state, title, url && inside(url)]);
  }
  for (const kind of [HTMLScriptElement, HTMLImageElement, HTMLIFrameElement, HTMLMediaElement, HTMLLinkElement]) {
    for (const name of ["src", "srcset", "href"]) {
      const { set } = Object.getOwnPropertyDescriptor(kind.prototype, name) ?? {};
      if (set) Object.defineProperty(kind.prototype, name, { set(value) { set.call(this, ATTRIBUTES[name](value)); } });
    }
  }
  // A rewritten style sheet no longer has its hash.
  Object.defineProperty(HTMLLinkElement.prototype, "integrity", { set() {} });

  // Advertisements seek WebRTC even in blank frames, where Chromium ends the whole page in refusing it.
  const withoutPeers = (view) => {
    try {
      for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete view[name];
    } catch {} // another origin's, which has run this script itself
    return view;
  };
  withoutPeers(window);
  const { get } = Object.getOwnPropertyDescriptor(HTMLIFrameElement.prototype, "contentWindow");
  Object.defineProperty(HTMLIFrameElement.prototype, "contentWindow", { get() { return withoutPeers(get.call(this)); } });

  // Markup that scripts insert as text passes none of the above.
  function mend(element) {
    for (const [name, change] of Object.entries(ATTRIBUTES)) {
      const value = element.getAttribute(name);
      if (value && change(value) !== value) element.setAttribute(name, value);
    }
    const css = element.localName === "style" && element.textContent;
    if (css && inStyle(css) !== css) element.textContent = inStyle(css);
  }
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) {
      if (target instanceof Element) mend(target);
      for (const node of addedNodes) if (node instanceof Element) [node, ...node.querySelectorAll("*")].forEach(mend);
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: Object.keys(ATTRIBUTES) });

  const tell = (event, address) => parent === top && top.postMessage({ event, address, title: document.title }, home.origin);
  tell("opened", location.href);
  addEventListener("DOMContentLoaded", () => tell("moved", location.href));
  window.navigation?.addEventListener("navigatesuccess", () => tell("moved", location.href));
  window.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    if (inside(url) === url) return tell("leaving", url);
    event.preventDefault();
    location.assign(inside(url));
  });

  // The frame may open no window and replace no other, so such links open in it.
  const isFrame = (name) => [...document.querySelectorAll("iframe, frame")].some((frame) => frame.name === name);
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    const target = link?.getAttribute("target") ?? document.querySelector("base[target]")?.target;
    if (link && target && (target.startsWith("_") || (parent === top && !isFrame(target)))) link.setAttribute("target", "_self");
  }, true);
})();
