// The drawing. The service places the terms; vis-network paints them, and gives panning, zooming and dragging.
import { fill, text } from "./elements.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const AREA_PER_TERM = 8000;

export class Drawing {
  #nodes = new Map();
  #current = null;

  /** `open(term)` is called on a click or Enter, and `announce(words)` as the arrow keys move. */
  constructor(container, legend, { open, announce }) {
    Object.assign(this, { container, legend });
    const style = getComputedStyle(container);
    this.colour = (name) => style.getPropertyValue(`--${name}`);
    this.network = new vis.Network(container, {}, {
      physics: false,
      layout: { improvedLayout: false },
      interaction: { hover: true, hoverConnectedEdges: false },
      nodes: {
        shape: "box",
        margin: { top: 4, bottom: 4, left: 7, right: 7 },
        shapeProperties: { borderRadius: 5 },
        labelHighlightBold: false,
        borderWidthSelected: 3,
      },
      edges: { smooth: false, selectionWidth: 0.8, color: { color: this.colour("edge"), highlight: this.colour("accent") } },
    });
    container.firstChild.removeAttribute("tabindex");
    this.network.on("click", ({ nodes }) => nodes.length && open(nodes[0]));
    this.network.on("hoverNode", () => container.classList.add("pointing"));
    this.network.on("blurNode", () => container.classList.remove("pointing"));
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
    this.#nodes = new Map(nodes.map((node) => [node.term, node]));
    this.#current = null;
    const key = legend.map(({ colour, name }) => text(`li.swatch.c${colour}`, text("bdi", name)));
    if (nodes.some(({ colour }) => colour >= legend.length)) key.push(text("li.swatch.c8", "other communities"));
    const marks = seeds.size ? [text("li.swatch.seed", "seed"), text("li.swatch.found", "in a query"), text("li.swatch.step", "path to a top query")] : [];
    fill(this.legend, nodes.length ? [marks, key] : text("li", "These words are not terms of the graph, so there is nothing to draw."));
    const painted = nodes.map(({ term, label, x, y, font, colour }) => {
      const shades = getComputedStyle(key[Math.min(colour, legend.length)]);
      const background = seeds.has(term) ? this.colour("ink") : shades.getPropertyValue("--tint");
      const border = seeds.has(term) || found.has(term) ? this.colour("ink") : shades.getPropertyValue("--shade");
      const chosen = { background, border: this.colour("accent") };
      return {
        id: term, label, x, y,
        opacity: rejected.has(term) ? 0.3 : 1,
        borderWidth: found.has(term) ? 1.25 : 0.75,
        color: { background, border, highlight: chosen, hover: chosen },
        font: { size: font, face: this.colour("label-font"), color: seeds.has(term) ? "#fff" : this.colour(rejected.has(term) ? "soft" : "ink") },
      };
    });
    const lines = edges.map(({ source, target, npmi }) => ({ from: source, to: target, width: 0.5 + 1.3 * npmi }));
    const dashed = { dashes: [4, 4], color: { color: this.colour("soft"), highlight: this.colour("accent") } };
    lines.push(...steps.map(({ source, target }) => ({ from: source, to: target, ...dashed })));
    this.network.setData({ nodes: painted, edges: lines });
    this.network.setSize("100%", "100%");
    this.network.moveTo({ position: { x: width / 2, y: height / 2 }, scale: 1 });
  }

  select(term) {
    this.#current = this.#nodes.has(term) ? term : null;
    this.network.selectNodes(this.#current ? [term] : []);
  }

  #zoom(factor) {
    const position = this.#current ? this.network.getPosition(this.#current) : undefined;
    this.network.moveTo({ scale: this.network.getScale() * factor, ...(position && { position }) });
  }

  /** Select the nearest term in a direction, preferring those in line with it, and describe it. */
  #step([dx, dy]) {
    const from = this.#current && this.network.getPosition(this.#current);
    const cost = (term) => {
      const to = this.network.getPosition(term);
      const [along, aside] = [(to.x - from.x) * dx + (to.y - from.y) * dy, (to.x - from.x) * dy - (to.y - from.y) * dx];
      return along > 0 ? along + 2 * Math.abs(aside) : Infinity;
    };
    const terms = [...this.#nodes.keys()];
    const next = from ? terms.reduce((best, term) => (cost(term) < cost(best) ? term : best), this.#current) : terms[0];
    this.select(next);
    if (this.network.getScale() > 1) this.#zoom(1);
    return `${next}, linked to ${this.network.getConnectedNodes(next).join(", ") || "nothing here"}`;
  }
}
