// An SVG surface that pans by dragging and zooms by the wheel. At first one unit is one pixel.
import { element, fill } from "./elements.js";

const SCALES = [0.2, 10];
const ZOOM_PER_WHEEL_STEP = 1.1;
// A press that moves by fewer pixels than this is a click.
const LEAST_DRAG = 4;

export class Canvas {
  #layer = element("g");
  #view = { x: 0, y: 0, scale: 1 };

  /** `grab(target)` returns the `{ click(), move(dx, dy) }` of what was pressed, or nothing for the background. */
  constructor(container, grab) {
    this.svg = element("svg", { "aria-hidden": "true" }, this.#layer);
    fill(container, this.svg);
    this.svg.addEventListener("pointerdown", (press) => press.button === 0 && press.isPrimary && this.#drag(press, grab(press.target)));
    this.svg.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get scale() {
    return this.#view.scale;
  }

  /** Replace the shapes, and show them at full size around `centre`. */
  show(shapes, centre) {
    fill(this.#layer, shapes);
    this.#view.scale = 1;
    this.zoom(1, centre);
  }

  /** Zoom, and bring a point of the drawing to the middle. Without one, the middle stays where it is. */
  zoom(factor, point) {
    const middle = { x: this.svg.clientWidth / 2, y: this.svg.clientHeight / 2 };
    this.#pin(point ?? this.#under(middle), middle, this.scale * factor);
  }

  #wheel(event) {
    event.preventDefault();
    const frame = this.svg.getBoundingClientRect();
    const pixel = { x: event.clientX - frame.x, y: event.clientY - frame.y };
    this.#pin(this.#under(pixel), pixel, this.scale * ZOOM_PER_WHEEL_STEP ** -Math.sign(event.deltaY));
  }

  #drag(press, held) {
    let last = press;
    this.svg.setPointerCapture(press.pointerId);
    this.svg.onpointermove = (now) => {
      const [dx, dy] = [now.clientX - last.clientX, now.clientY - last.clientY];
      if (!now.isPrimary || (last === press && Math.hypot(dx, dy) < LEAST_DRAG)) return;
      last = now;
      if (held) held.move(dx / this.scale, dy / this.scale);
      else this.#pin({ x: 0, y: 0 }, { x: this.#view.x + dx, y: this.#view.y + dy }, this.scale);
    };
    this.svg.onpointerup = () => last === press && held?.click();
    this.svg.onlostpointercapture = () => (this.svg.onpointermove = this.svg.onpointerup = null);
  }

  #under(pixel) {
    const { x, y, scale } = this.#view;
    return { x: (pixel.x - x) / scale, y: (pixel.y - y) / scale };
  }

  /** Put a point of the drawing at a pixel. */
  #pin(point, pixel, wanted) {
    const scale = Math.min(Math.max(wanted, SCALES[0]), SCALES[1]);
    const [x, y] = [pixel.x - point.x * scale, pixel.y - point.y * scale];
    this.#view = { x, y, scale };
    this.#layer.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }
}
