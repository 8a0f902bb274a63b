// Scrolls and clicks, beside page.js.

const SMALLEST_BOX = 80;
const CAUTIOUS_STEPS = 3;
const DULL_STEPS = 30; // after so many without a change, a page that observes nothing is passed in strides
const STRIDE = 20;
const reached = new WeakMap(); // for each box that scrolls, how far down we have been, and in how many steps
const spent = new Set(); // what was clicked in vain: the element, or its description if it has been replaced
let boxes = [];
let dullSteps = 0;
let clicked = null;
let changed = true;
const observer = new MutationObserver(() => (changed = true));

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const frame = () => Promise.race([new Promise(requestAnimationFrame), pause(1000)]);
const frames = () => frame().then(frame); // listeners run in the first, and what they start is drawn in the second
const jump = (box, top) => box.scrollTo({ top, behavior: "instant" });
const rangeOf = (box) => box.scrollHeight - box.clientHeight;
const totalRange = () => boxes.reduce((sum, box) => sum + rangeOf(box), 0);

function survey() {
  if (!changed) return;
  changed = false;
  const elements = [...elementsOf(document)];
  for (const root of [document, ...elements.flatMap((element) => element.shadowRoot ?? [])]) {
    observer.observe(root, { childList: true, characterData: true, subtree: true });
  }
  const scrolls = (box) =>
    rangeOf(box) > 1 && box.clientHeight >= SMALLEST_BOX && /auto|scroll/.test(getComputedStyle(box).overflowY);
  boxes = [...new Set([document.scrollingElement ?? [], elements.filter(scrolls)].flat())];
  rememberRows(elements);
}

// One screen down, in the page or else in a box within it. Gives "end", "moved" or "longer".
async function advance() {
  dullSteps = changed ? 0 : dullSteps + 1;
  survey();
  const box = boxes.find((each) => (reached.get(each)?.top ?? 0) < rangeOf(each) - 1);
  if (!box) return "end";
  const { top, steps } = reached.get(box) ?? { top: 0, steps: 0 };
  const screens = dullSteps > DULL_STEPS && !asks("observing") ? STRIDE : 0.9;
  const next = Math.min(top + Math.max(screens * box.clientHeight, SMALLEST_BOX), rangeOf(box));
  const before = totalRange();
  reached.set(box, { top: next, steps: steps + 1 });
  if (box !== document.scrollingElement) box.scrollIntoView({ block: "end", behavior: "instant" });
  jump(box, next);
  await frames();
  // A list that holds only the rows in view may be slow to swap them, and they must not be rushed past.
  const mayLag = steps < CAUTIOUS_STEPS || (!changed && countLostRows() > 0);
  for (let waited = 0; mayLag && !changed && waited < 10 && asks("waiting"); waited++) await pause(30);
  return totalRange() > before ? "longer" : "moved";
}

// Leaves the end and comes back, for a loader whose trigger has stayed in view, or on a page too short to scroll.
async function nudge() {
  const aside = { marginLeft: "-300vw", marginRight: "300vw" };
  const away = document.documentElement?.animate([aside, aside], 60_000);
  for (const box of boxes) jump(box, rangeOf(box) - box.clientHeight);
  await frames();
  await pause(60); // or an observer hears of the leaving and the return at once, and most read only the first
  away?.cancel();
  for (const box of boxes) jump(box, rangeOf(box));
  for (const box of boxes.filter((each) => rangeOf(each) < 1)) {
    (box === document.scrollingElement ? document : box).dispatchEvent(new Event("scroll", { bubbles: true }));
  }
  await frames();
}

function matching(selector) {
  try {
    return [...elementsOf(document)].filter((element) => element.matches(selector));
  } catch {
    return []; // one that this browser does not know is reported as matching nothing
  }
}

const unmatched = (selectors) => selectors.filter((selector) => !matching(selector).length);

// Clicks the first match that may still bring something, and says whether there was one.
function clickNext(selectors) {
  changed = true;
  survey();
  const candidates = selectors.flatMap(matching).map((element, at) => ({ element, name: at + element.textContent }));
  clicked = candidates.find(
    ({ element, name }) =>
      element.checkVisibility() &&
      !element.matches(":disabled, [aria-disabled=true], [aria-expanded=true]") &&
      !element.closest("a:is([href^='#/'], [href^='#!/']):not([href='#/'])") && // a route, which is a page of its own
      !spent.has(element) &&
      !spent.has(name),
  );
  if (clicked) press(clicked.element);
  return Boolean(clicked);
}

function press(element) {
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
  }
}

// The last click brought nothing. If it took something away, it was a switch, and is set back.
function giveUpClick(tookAway) {
  spent.add(clicked.element.isConnected ? clicked.element : clicked.name);
  if (tookAway && clicked.element.isConnected) press(clicked.element);
}

async function backToTop() {
  for (const box of boxes) jump(box, 0);
  await frames();
  return document.scrollingElement?.scrollHeight ?? 0;
}
