// Zooming, panning and choosing in the link graph. Listeners sit on the document, since the graph can be replaced.
const MOST_ZOOM = 40;
const LEAST_WIDTH = 700; // so that a graph of two dots is not blown up
const DRAG = 4; // pixels that tell a drag from a click
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const graphs = new WeakMap();
const pointers = new Map();
let travelled = 0;

class Graph {
  constructor(box) {
    this.box = box;
    this.svg = box.querySelector("svg");
    this.view = box.querySelector(".graph-view");
    this.picture = JSON.parse(box.dataset.picture);
    this.dots = [...box.querySelectorAll("[data-dot]")];
    this.matrix = new DOMMatrix();
  }

  // From the screen to the picture.
  at(x, y) {
    return new DOMPoint(x, y).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  show(matrix) {
    this.matrix = matrix;
    this.view.setAttribute("transform", matrix.toString());
    const labels = this.view.querySelector(".graph-labels");
    labels.setAttribute("font-size", 12 / Math.sqrt(matrix.a));
    labels.setAttribute("stroke-width", 3 / Math.sqrt(matrix.a));
    this.hold();
  }

  // A live update must not take the picture from under someone who is exploring it.
  hold() {
    this.box.toggleAttribute("data-hold", !this.matrix.isIdentity || !this.box.querySelector(".chosen").hidden);
  }

  pan(dx, dy) {
    const scale = this.svg.getScreenCTM().a;
    this.show(new DOMMatrix().translate(dx / scale, dy / scale).multiply(this.matrix));
  }

  zoom(factor, x, y) {
    if (!factor) return this.show(new DOMMatrix());
    const frame = this.svg.getBoundingClientRect();
    const centre = this.at(x ?? frame.x + frame.width / 2, y ?? frame.y + frame.height / 2);
    const bounded = Math.min(Math.max(this.matrix.a * factor, 0.5), MOST_ZOOM) / this.matrix.a;
    this.show(new DOMMatrix().scale(bounded, bounded, 1, centre.x, centre.y).multiply(this.matrix));
  }

  choose(index) {
    const dot = this.picture.dots[index];
    const near = new Set([index]);
    const paths = this.view.querySelectorAll("path");
    this.picture.lines.forEach(({ source, target }, number) => {
      const touches = source === index || target === index;
      if (touches) near.add(source).add(target);
      paths[number].classList.toggle("faded", Boolean(dot) && !touches);
    });
    this.dots.forEach((element, number) => {
      element.classList.toggle("faded", Boolean(dot) && !near.has(number));
      element.classList.toggle("picked", number === index);
    });
    const panel = this.box.querySelector(".chosen");
    panel.hidden = !dot;
    if (dot) this.describe(dot, ...panel.children);
    this.hold();
  }

  // The panel may hold the focus, which would be lost with it.
  dismiss() {
    (this.box.querySelector(".picked") ?? this.box).focus();
    this.choose(-1);
  }

  describe(dot, link, address, facts, list) {
    const { base, view } = this.box.dataset;
    const isPage = /^https?:\/\//.test(dot.url);
    link.href = `${base}/${isPage ? "page?url=" : "pages?host="}${encodeURIComponent(dot.url)}`;
    list.href = isPage ? `${base}/graph?${new URLSearchParams({ view, dot: dot.url })}#ranked` : link.href;
    list.hidden = dot.pages < 2;
    link.textContent = dot.label;
    address.textContent = dot.url;
    const pages = dot.pages > 1 ? `Stands for ${dot.pages.toLocaleString("en")} pages. ` : "";
    facts.textContent = `${pages}PageRank ${dot.pagerank.toPrecision(3)}.`;
  }
}

function graphAt(element) {
  const box = element?.closest?.(".graph");
  if (!box || element.closest(".chosen")) return null;
  if (!graphs.has(box)) graphs.set(box, new Graph(box));
  return graphs.get(box);
}

document.addEventListener("click", (event) => {
  const zoom = event.target.dataset.zoom;
  if (zoom) return graphAt(document.querySelector(".graph")).zoom(Number(zoom));
  const graph = graphAt(event.target);
  if (!graph) return;
  event.preventDefault();
  const byKeyboard = event.detail === 0;
  if (!byKeyboard && travelled > DRAG) return;
  graph.choose(Number(event.target.closest("[data-dot]")?.dataset.dot ?? -1));
  if (byKeyboard) graph.box.querySelector(".chosen a").focus();
});

document.addEventListener("pointerdown", (event) => {
  const graph = graphAt(event.target);
  if (!graph || event.button) return;
  pointers.set(event.pointerId, { graph, x: event.clientX, y: event.clientY });
  travelled = 0;
});

document.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
  const last = pointers.get(pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((each) => each !== last);
  const apart = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
  if (other) last.graph.zoom(apart({ x, y }) / apart(last), other.x, other.y);
  else last.graph.pan(x - last.x, y - last.y);
  travelled += Math.hypot(x - last.x, y - last.y);
  Object.assign(last, { x, y });
});

for (const name of ["pointerup", "pointercancel"]) {
  document.addEventListener(name, (event) => pointers.delete(event.pointerId));
}
document.addEventListener("dragstart", (event) => graphAt(event.target) && event.preventDefault());

document.addEventListener("keydown", (event) => {
  const graph = graphAt(event.target.closest?.(".graph"));
  if (!graph || event.ctrlKey || event.metaKey || event.altKey) return;
  const factor = { "+": 1.5, "=": 1.5, "-": 0.667, 0: 0 }[event.key];
  if (event.key in ARROWS) graph.pan(...ARROWS[event.key].map((step) => step * 60));
  else if (factor !== undefined) graph.zoom(factor);
  else if (event.key === "Escape") graph.dismiss();
  else return;
  event.preventDefault();
});

// The picture comes with margins and room for a legend, which a screen has no use for.
function crop() {
  const view = document.querySelector(".graph-view");
  if (!view) return;
  const { x, y, width, height } = view.getBBox();
  const margin = Math.max(16, (LEAST_WIDTH - width) / 2);
  view.ownerSVGElement.setAttribute("viewBox", `${x - margin} ${y - 16} ${width + 2 * margin} ${height + 32}`);
}

const region = document.querySelector("[data-graph-region]");
region?.addEventListener("swapped", crop);
addEventListener("load", crop);

// On its region alone, since a listener that may cancel the wheel slows scrolling.
region?.addEventListener("wheel", (event) => {
  const graph = graphAt(event.target);
  if (!graph) return;
  event.preventDefault();
  graph.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX, event.clientY);
});
