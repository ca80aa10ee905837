// The term network.
import { go, place } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { canvasPane, room } from "./canvas.js";
import { empty, when } from "./controls.js";

const AREA_PER_TERM = 7000;
const FEWEST_TERMS = 15;
const MOST_TERMS = 80;
/** The service draws the steps of no more paths than this. */
const MOST_PATHS = 12;
const LABEL = "Term network";

/**
 * Draw around some terms, or the whole corpus. With an expansion, its seeds and the ends of its `paths` stand out.
 * @type {(subject: string, about: { terms: string[], paths?: string[][], expansion?: Outline } | null) => View}
 */
export function networkPane(subject, about) {
  const size = room();
  if (!size || !about) return canvasPane(LABEL, null, null, null);
  const { terms, paths = [], expansion } = about;
  const top = Math.min(Math.max(Math.round((size.width * size.height) / AREA_PER_TERM), FEWEST_TERMS), MOST_TERMS);
  const parameters = {
    ...size,
    top,
    seed: expansion?.seeds,
    exclude: expansion?.exclude,
    term: terms.slice(0, top),
    path: paths.slice(0, MOST_PATHS).map((path) => path.join(" > ")),
  };
  const answer = load("network", parameters, { subject });
  const drawing = answer.data;
  if (!drawing?.nodes.length)
    return canvasPane(
      LABEL,
      null,
      when(answer, () => empty("There is no term to draw.")),
      null,
    );

  const found = new Set(paths.map((path) => path.at(-1)));
  const rejected = new Set(expansion?.verdicts.filter((one) => !one.hash && !one.accepted).map((one) => one.subject));
  /** @param {TermDrawing["nodes"][0]} node */
  const kindOf = ({ term, seed }) =>
    (seed && "seed") || (rejected.has(term) && "struck") || (found.has(term) && "found") || "";
  /** @type {Picture} */
  const picture = {
    origin: drawing,
    nodes: drawing.nodes.map((node) => ({ ...node, class: kindOf(node) })),
    links: [
      ...drawing.edges.map((edge) => ({ ...edge, thickness: 0.5 + 1.3 * edge.npmi })),
      ...drawing.steps.map((step) => ({ ...step, class: "step" })),
    ],
    chosen: [place.term, place.other].filter(Boolean),
    open: (term) => go({ term, other: "", doc: "", mark: "" }),
    openLink: ({ source, target }) => go({ term: source, other: target, doc: "", mark: "" }),
  };
  const marks = expansion && [
    h("li.swatch.seed", "seed"),
    h("li.swatch.found", "in a query"),
    h("li.swatch.step", "path"),
  ];
  const colours = drawing.legend.map(({ colour, name }) =>
    h(`li.swatch.c${colour}`, { title: name }, h("bdi", name.split(", ")[0])),
  );
  return canvasPane(LABEL, picture, null, [marks, colours]);
}
