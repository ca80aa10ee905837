// What is around every screen: the tabs along the analyst's path, the outcome of the last action, and help.
import { place, screen } from "./core/address.js";
import { h } from "./core/dom.js";
import { areKeysOn, turnKeys } from "./core/keys.js";
import { announce, isBusy, load, outcome, redraw } from "./core/store.js";
import { button, details, keyed, link, pane, when } from "./parts/controls.js";
import { opened, titleOf } from "./parts/expansion.js";
import { undoButton } from "./parts/verdicts.js";
import { audit } from "./screens/audit.js";
import { cypher } from "./screens/cypher.js";
import { expand } from "./screens/expand.js";
import { leads } from "./screens/leads.js";
import { overview } from "./screens/overview.js";
import { results } from "./screens/results.js";
import { review } from "./screens/review.js";
import { search } from "./screens/search.js";

const SCREENS = [
  { view: "overview", name: "Overview", show: overview },
  { view: "search", name: "Search", show: search, isResumed: true },
  { view: "expand", name: "Expand", show: expand },
  { view: "review", name: "Review", show: review },
  { view: "audit", name: "Audit", show: audit },
  { view: "results", name: "Results", show: results },
  { view: "leads", name: "Leads", show: leads },
  { view: "cypher", name: "Cypher", show: cypher, isResumed: true },
];
/** @type {[string, string][]} */
const KEYS = [
  ["1 to 8", "Go to a screen"],
  ["/", "Type in the screen's main field"],
  ["Esc", "Leave a field, or close what is open"],
  ["p", "Go to the next pane"],
  ["q, n", "Go to the queries, or to the network"],
  ["j, k", "Open the next or the previous document of a list"],
  ["m", "Show the next match in a document"],
  ["a, r", "Accept or reject the open term or document"],
  ["s", "Skip a document in a review or an audit"],
  ["u", "Undo this tab's last verdict"],
  ["Arrows, Enter, +, -", "In a network: move, open a node, zoom"],
];

/**
 * Where the analyst left the screens that a tab takes up again.
 * @type {Map<string, Place>}
 */
const left = new Map();

/** @returns {Child} */
export function shell() {
  const current = SCREENS.find(({ view }) => view === place.view) ?? SCREENS[0];
  const status = load("status");
  const expansion = status.data && opened()?.data;
  /** @type {Contents} */
  const { toolbar, panes } = status.data
    ? current.show()
    : {
        panes: pane(
          "message",
          "Message",
          {},
          when(status, () => null),
        ),
      };
  if (current.isResumed) left.set(current.view, place);
  document.title = [current.name, expansion && titleOf(expansion), "termweave"].filter(Boolean).join(" · ");
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  return [
    h(
      "header",
      h("h1", h("img", { src: "/static/icon.svg", alt: "" }), h("span", "termweave")),
      tabs(current.view),
      tools(),
    ),
    h(
      "main",
      { "aria-busy": isBusy(), tabindex: -1 },
      toolbar && h("div.toolbar", toolbar),
      outcome.problem &&
        h(
          "div.problem.banner",
          h("p", { role: "alert" }, outcome.problem),
          button(() => announce(""), "Dismiss"),
        ),
      h("div.panes", { "data-view": current.view }, panes),
    ),
    h(
      "footer",
      h("p.quoted", { id: "status", role: "status" }, outcome.status),
      !expansion && h("p.whose", "Press ", h("kbd", "?"), " for the keys"),
      expansion && h("p.whose", expansion.name ? "Saved as " : "Not saved yet: ", h("b", h("bdi", titleOf(expansion)))),
      expansion && undoButton(expansion),
    ),
  ];
}

/** @param {string} current */
function tabs(current) {
  const { name: saved, seed, exclude, width, model } = place;
  const links = SCREENS.map(({ view, name }, at) => {
    const resumed = left.get(view);
    const to = resumed ? { ...resumed, name: saved, seed, exclude, width, model } : screen(view);
    return link(to, name, { id: `to-${view}`, "aria-current": view === current && "page", ...keyed(String(at + 1)) });
  });
  return h("nav.tabs", { "aria-label": "Screens" }, links);
}

function tools() {
  const isDark =
    (localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  const switchTheme = () => {
    localStorage.setItem("theme", isDark ? "light" : "dark");
    redraw();
  };
  const switchKeys = () => {
    turnKeys(!areKeysOn());
    redraw();
  };
  const help = h(
    "div.help",
    { id: "help", popover: "auto" },
    h("h2", "Keys"),
    details(KEYS),
    h(
      "label",
      h("input", { type: "checkbox", checked: areKeysOn(), onchange: switchKeys }),
      " Single keys are shortcuts",
    ),
    h("p", h("a", { href: "/docs" }, "The HTTP API")),
  );
  return h(
    "div.tools",
    button(switchTheme, isDark ? "Light" : "Dark", { id: "theme", class: "quiet", title: "Change the theme" }),
    h("button.quiet", { type: "button", popovertarget: "help", ...keyed("?") }, "Keys"),
    help,
  );
}
