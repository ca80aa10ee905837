// The drawing. The service places the terms and sizes their boxes; this paints them, and lets them be chosen and moved.
import { Canvas } from "./canvas.js";
import { element, fill, text } from "./elements.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const AREA_PER_TERM = 8000;

export class Drawing {
  #canvas;
  /** Each term's `x`, `y`, `shape`, and `links` to other terms. */
  #nodes = new Map();
  #current = null;

  /** `open(term)` is called on a click or Enter, and `announce(words)` as the arrow keys move. */
  constructor(container, legend, { open, announce }) {
    Object.assign(this, { container, legend });
    this.#canvas = new Canvas(container, (target) => {
      const node = this.#nodes.get(target.closest("[data-term]")?.dataset.term);
      return node && { click: () => open(node.term), move: (dx, dy) => place(node, node.x + dx, node.y + dy) };
    });
    container.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && this.#current) open(this.#current);
      else if (event.key === "+" || event.key === "-") this.#zoom(event.key === "+" ? 1.25 : 0.8);
      else if (event.key in ARROWS && this.#nodes.size) announce(this.#step(ARROWS[event.key]));
      else return;
      event.preventDefault();
    });
  }

  /** What to ask the service for, so that the drawing fills its place at full size. */
  get room() {
    const within = (value, least, most) => Math.round(Math.min(Math.max(value, least), most));
    const [width, height] = [this.container.clientWidth, this.container.clientHeight].map((side) => within(side, 200, 4000));
    return { width, height, top: within((width * height) / AREA_PER_TERM, 15, 90) };
  }

  /** Seeds are drawn solid, the terms of queries with a dark border, and rejected terms faintly. */
  show({ nodes, edges, steps, legend }, { width, height }, { seeds, found, rejected }) {
    const key = legend.map(({ colour, name }) => text(`li.swatch.c${colour}`, text("bdi", name)));
    if (nodes.some(({ colour }) => colour >= legend.length)) key.push(text("li.swatch.c8", "other communities"));
    const marks = seeds.size ? [text("li.swatch.seed", "seed"), text("li.swatch.found", "in a query"), text("li.swatch.step", "path to a top query")] : [];
    fill(this.legend, nodes.length ? [marks, key] : text("li", "These words are not terms of the graph, so there is nothing to draw."));

    this.#current = null;
    this.#nodes = new Map(nodes.map((node) => [node.term, { ...node, links: [], shape: box(node, { seed: seeds, found, rejected }) }]));
    const lines = [
      ...edges.map((edge) => this.#link(edge, element("line", { "stroke-width": 0.5 + 1.3 * edge.npmi }))),
      ...steps.map((step) => this.#link(step, element("line.step"))),
    ];
    const drawn = [...this.#nodes.values()];
    for (const node of drawn) place(node, node.x, node.y);
    this.#canvas.show([lines, drawn.map((node) => node.shape)], { x: width / 2, y: height / 2 });
  }

  select(term) {
    highlight(this.#nodes.get(this.#current), false);
    this.#current = this.#nodes.has(term) ? term : null;
    highlight(this.#nodes.get(this.#current), true);
  }

  #link({ source, target }, line) {
    this.#nodes.get(source).links.push({ line, end: 1, other: target });
    this.#nodes.get(target).links.push({ line, end: 2, other: source });
    return line;
  }

  #zoom(factor) {
    this.#canvas.zoom(factor, this.#nodes.get(this.#current));
  }

  /** Select the nearest term in a direction, preferring those in line with it, and describe it. */
  #step([dx, dy]) {
    const from = this.#nodes.get(this.#current);
    const cost = (to) => {
      const [along, aside] = [(to.x - from.x) * dx + (to.y - from.y) * dy, (to.x - from.x) * dy - (to.y - from.y) * dx];
      return along > 0 ? along + 2 * Math.abs(aside) : Infinity;
    };
    const nodes = [...this.#nodes.values()];
    const next = from ? nodes.reduce((best, node) => (cost(node) < cost(best) ? node : best), from) : nodes[0];
    this.select(next.term);
    if (this.#canvas.scale > 1) this.#zoom(1);
    const neighbours = new Set(next.links.map((link) => link.other));
    return `${next.term}, linked to ${[...neighbours].join(", ") || "nothing here"}`;
  }
}

/** A term's box, centred on the origin. It gets a class for each of the `kinds` of term that it is. */
function box({ term, label, font, colour, width, height }, kinds) {
  const shape = element(
    `g.c${colour}`,
    { "data-term": term },
    element("rect", { x: -width / 2, y: -height / 2, width, height, rx: 5 }),
    element("text", { "font-size": font }, label),
  );
  for (const [kind, terms] of Object.entries(kinds)) shape.classList.toggle(kind, terms.has(term));
  return shape;
}

function place(node, x, y) {
  Object.assign(node, { x, y });
  node.shape.setAttribute("transform", `translate(${x} ${y})`);
  for (const { line, end } of node.links) {
    line.setAttribute(`x${end}`, x);
    line.setAttribute(`y${end}`, y);
  }
}

function highlight(node, chosen) {
  if (!node) return;
  for (const shape of [node.shape, ...node.links.map((link) => link.line)]) shape.classList.toggle("chosen", chosen);
}
