// Runs before a page's own scripts, among them. It is no part of the seal, which a page could not undo.
(() => {
  const LONGEST_TIMER = 3000;
  const LONGEST_CHAIN = 3; // a timer that keeps setting itself again is a clock, and brings no content

  delete globalThis.RTCPeerConnection;
  delete globalThis.webkitRTCPeerConnection;

  // page.js asks by an event, and hears "yes" if it is cancelled.
  const answer = (question, holds) => addEventListener(question, (event) => holds() && event.preventDefault());

  let triedForm = false;
  const refuseForm = (event) => {
    event?.preventDefault();
    event?.stopImmediatePropagation(); // a handler would send the form itself
    triedForm = true;
  };
  addEventListener("submit", refuseForm, true);
  HTMLFormElement.prototype.submit = () => refuseForm();
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (...options) {
    const root = attachShadow.apply(this, options);
    root.addEventListener("submit", refuseForm, true); // the event does not leave a shadow tree
    return root;
  };
  answer("gossamer:form", () => triedForm);

  let observes = false;
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    observes = true;
    return observe.call(this, target);
  };
  answer("gossamer:observing", () => observes);

  const { setTimeout, clearTimeout } = globalThis;
  const timers = new Set();
  let chain = 0;
  globalThis.setTimeout = (action, delay, ...values) => {
    if (typeof action !== "function") return setTimeout(action, delay, ...values);
    const depth = chain + 1;
    const timer = setTimeout(() => {
      timers.delete(timer);
      chain = depth;
      try {
        action.apply(globalThis, values);
      } finally {
        chain = 0;
      }
    }, delay);
    if (!(delay > LONGEST_TIMER) && depth <= LONGEST_CHAIN) timers.add(timer);
    return timer;
  };
  globalThis.clearTimeout = globalThis.clearInterval = (timer) => {
    timers.delete(timer);
    clearTimeout(timer);
  };
  answer("gossamer:waiting", () => timers.size > 0);
})();
