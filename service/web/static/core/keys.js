// The keyboard. A key works the control on the screen that names it, so it can act only on what the analyst sees.

const FIELDS = "input:not([type=radio], [type=checkbox]), textarea, select";
/** Only these may be held down. A held `a` would accept documents that nobody has read. */
const REPEATING = new Set(["j", "k", "m"]);

const READING = ":is([data-view=review], [data-view=audit]) #detail .stop";

export const areKeysOn = () => localStorage.getItem("keys") !== "off";

/** @param {boolean} isOn */
export function turnKeys(isOn) {
  localStorage.setItem("keys", isOn ? "on" : "off");
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (event.key === "Escape" && document.querySelector(":popover-open")) return;
    if (event.target instanceof Element && event.target.matches(FIELDS)) {
      if (event.key === "Escape") nextPane();
      return;
    }
    if ((event.repeat && !REPEATING.has(event.key)) || (!areKeysOn() && event.key !== "Escape")) return;
    if (event.key === "p") nextPane();
    else if (!work(event.key)) return;
    event.preventDefault();
  });
}

/** @param {string} key */
function work(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement)) return false;
  if (control.matches("a, button")) control.click();
  else control.focus();
  if (control instanceof HTMLInputElement) control.select();
  return true;
}

function nextPane() {
  const stops = [...document.querySelectorAll("main .stop")];
  const here = stops.findIndex((stop) => stop.parentElement?.contains(document.activeElement));
  focus(stops[(here + 1) % stops.length] ?? document.querySelector("main"));
}

/**
 * Change the page. If that takes the focused element away, the focus goes to its successor, its pane, or a document.
 * @param {() => void} change
 */
export function keepingFocus(change) {
  const held = document.activeElement;
  const pane = held?.closest(".pane")?.id;
  const view = held?.closest("[data-view]")?.getAttribute("data-view");
  change();
  if (!held || held === document.body || held === document.activeElement) return;
  const heirs = [
    held.id && `#${CSS.escape(held.id)}`,
    pane && `[data-view=${view}] #${pane} .stop`,
    READING,
    "main .stop",
    "main",
  ];
  const found = heirs.map((selector) => (selector ? document.querySelector(selector) : null));
  focus(held.isConnected ? held : found.find(Boolean));
}

/** @param {Element | null | undefined} element */
function focus(element) {
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
}
