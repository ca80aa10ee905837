// A drawing of boxes and lines that the service has placed. It pans, zooms, and can be walked with the arrow keys.
import { h } from "../core/dom.js";
import { announce, redraw } from "../core/store.js";
import { keyed } from "./controls.js";

/** @typedef {Point & { scale: number, cursor: string, moved: Map<string, Point> }} Camera */

const SCALES = [0.3, 8];
const SIDES = [200, 4000];
/** A size is rounded down to this, so that not every pixel of a resize asks for a new layout. */
const GRID = 16;
const WHEEL_STEP = 1.1;
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** A press that moves by fewer pixels than this is a click. */
const LEAST_DRAG = 4;

/** @type {WeakMap<object, Camera>} */
const cameras = new WeakMap();
/** @type {{ width: number, height: number } | null} */
let size = null;
const observer = new ResizeObserver(([{ target }]) => measure(target));

/** The size of the canvas, once it is on the page. */
export const room = () => (document.getElementById("canvas") ? size : null);

/** @param {Element} element */
function measure(element) {
  if (!element.isConnected) return;
  const sides = [element.clientWidth, element.clientHeight];
  const [width, height] = sides.map((side) => within(side - (side % GRID), SIDES));
  size = { width, height };
  redraw();
}

/** @type {(value: number, limits: number[]) => number} */
const within = (value, [least, most]) => Math.min(Math.max(value, least), most);

/**
 * A pane that shows a picture or, until there is one, a message.
 * @type {(label: string, picture: Picture | null, message: Child, legend: Child) => View}
 */
export function canvasPane(label, picture, message, legend) {
  /** @param {Element} element */
  const made = (element) => {
    observer.disconnect();
    observer.observe(element);
    queueMicrotask(() => measure(element));
  };
  const props = {
    id: "canvas",
    tabindex: 0,
    role: "application",
    "aria-label": `${label}. The arrow keys move between its nodes, and Enter opens one.`,
    onkeydown: picture && ((/** @type {KeyboardEvent} */ event) => walk(event, picture)),
    made,
    ...keyed("n"),
  };
  const canvas = h("div.canvas.stop", props, picture ? surface(picture) : message);
  return h("section.pane", { id: "map", "aria-label": label }, canvas, h("ul.legend", legend));
}

/** @param {Picture} picture */
function cameraOf({ origin }) {
  const camera = cameras.get(origin) ?? { x: 0, y: 0, scale: 1, cursor: "", moved: new Map() };
  cameras.set(origin, camera);
  return camera;
}

/** @param {Picture} picture */
function placed(picture) {
  const { moved } = cameraOf(picture);
  return new Map(picture.nodes.map((node) => [node.term, { ...node, ...moved.get(node.term) }]));
}

/** @param {Picture} picture */
function surface(picture) {
  const { x, y, scale, cursor } = cameraOf(picture);
  const { chosen, links } = picture;
  const nodes = placed(picture);
  const lines = links.map((link, at) => {
    const [from, to] = [nodes.get(link.source), nodes.get(link.target)];
    if (!from || !to) return null;
    const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
    const isChosen = chosen.length > 0 && chosen.every((name) => name === link.source || name === link.target);
    return h(
      "g.link",
      { class: `${link.class ?? ""} ${isChosen ? "chosen" : ""}`, "data-link": at },
      h("line", { ...ends, "stroke-width": link.thickness ?? 1 }),
      picture.openLink && h("line.target", ends),
      link.caption && h("text", { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, link.caption),
    );
  });
  const boxes = [...nodes.values()].map(({ term, label, font, colour, width, height, ...node }) => {
    const classes = [`c${colour}`, node.class, chosen.includes(term) && "chosen", term === cursor && "cursor"];
    return h(
      "g.node",
      { class: classes.filter(Boolean).join(" "), "data-node": term, transform: `translate(${node.x} ${node.y})` },
      h("rect", { x: -width / 2, y: -height / 2, width, height, rx: 5 }),
      h("text", { "font-size": font }, label),
    );
  });
  const props = {
    "aria-hidden": true,
    onpointerdown: (/** @type {PointerEvent} */ press) => drag(press, picture),
    onwheel: (/** @type {WheelEvent} */ event) => wheel(event, picture),
  };
  return h("svg", props, h("g", { transform: `translate(${x} ${y}) scale(${scale})` }, lines, boxes));
}

/** @type {(press: PointerEvent, picture: Picture) => void} */
function drag(press, picture) {
  if (press.button !== 0 || !press.isPrimary) return;
  const svg = /** @type {SVGElement} */ (press.currentTarget);
  const { node, link } = /** @type {Element} */ (press.target).closest("g")?.dataset ?? {};
  const camera = cameraOf(picture);
  const held = node === undefined ? undefined : placed(picture).get(node);
  const start = { x: camera.x, y: camera.y };
  let isDragged = false;
  svg.setPointerCapture(press.pointerId);
  svg.onpointermove = (now) => {
    const [dx, dy] = [now.clientX - press.clientX, now.clientY - press.clientY];
    isDragged ||= Math.hypot(dx, dy) >= LEAST_DRAG;
    if (!isDragged) return;
    if (held) camera.moved.set(held.term, { x: held.x + dx / camera.scale, y: held.y + dy / camera.scale });
    else Object.assign(camera, { x: start.x + dx, y: start.y + dy });
    redraw();
  };
  svg.onpointerup = () => {
    if (!isDragged && held) picture.open(held.term);
    else if (!isDragged && link !== undefined) picture.openLink?.(picture.links[Number(link)]);
  };
  svg.onlostpointercapture = () => Object.assign(svg, { onpointermove: null, onpointerup: null });
}

/** @type {(event: WheelEvent, picture: Picture) => void} */
function wheel(event, picture) {
  event.preventDefault();
  const frame = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  const pixel = { x: event.clientX - frame.x, y: event.clientY - frame.y };
  const camera = cameraOf(picture);
  pin(camera, under(camera, pixel), pixel, camera.scale * WHEEL_STEP ** -Math.sign(event.deltaY));
}

/** @type {(camera: Camera, pixel: Point) => Point} */
const under = ({ x, y, scale }, pixel) => ({ x: (pixel.x - x) / scale, y: (pixel.y - y) / scale });

/**
 * Put a point of the drawing at a pixel.
 * @type {(camera: Camera, point: Point, pixel: Point, scale: number) => void}
 */
function pin(camera, point, pixel, wanted) {
  const scale = within(wanted, SCALES);
  Object.assign(camera, { x: pixel.x - point.x * scale, y: pixel.y - point.y * scale, scale });
  redraw();
}

/** @type {(event: KeyboardEvent, picture: Picture) => void} */
function walk(event, picture) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const camera = cameraOf(picture);
  const nodes = placed(picture);
  const from = nodes.get(camera.cursor);
  const middle = { x: (size?.width ?? 0) / 2, y: (size?.height ?? 0) / 2 };
  if (event.key === "Enter" && from) {
    picture.open(from.term);
  } else if (event.key in ZOOMS) {
    pin(camera, from ?? under(camera, middle), middle, camera.scale * ZOOMS[event.key]);
  } else if (event.key in ARROWS && nodes.size) {
    const next = from ? nearest([...nodes.values()], from, ARROWS[event.key]) : [...nodes.values()][0];
    camera.cursor = next.term;
    if (camera.scale > 1) pin(camera, next, middle, camera.scale);
    const ends = picture.links.filter((link) => [link.source, link.target].includes(next.term));
    const others = ends.map((link) => nodes.get(link.source === next.term ? link.target : link.source)?.label);
    announce(`${next.label}, linked to ${[...new Set(others)].join(", ") || "nothing here"}`);
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * The nearest box in a direction. Those in line with it are preferred.
 * @type {(boxes: Box[], from: Box, direction: number[]) => Box}
 */
function nearest(boxes, from, [dx, dy]) {
  /** @param {Box} to */
  const cost = (to) => {
    const along = (to.x - from.x) * dx + (to.y - from.y) * dy;
    const aside = (to.x - from.x) * dy - (to.y - from.y) * dx;
    return along > 0 ? along + 2 * Math.abs(aside) : Number.POSITIVE_INFINITY;
  };
  return boxes.reduce((best, box) => (cost(box) < cost(best) ? box : best), from);
}
