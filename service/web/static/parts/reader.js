// One document, whole, with the words that a query matched.
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { button, details, heading, keyed, keyHint, marked, pane, parted, searchLink, when } from "./controls.js";
import { counted, day } from "./format.js";
import { verdictButtons } from "./verdicts.js";

/**
 * @typedef {object} Options
 * @property {string | null} [query] What to mark.
 * @property {Outline | undefined} expansion What a verdict is given for.
 * @property {Partial<Place> | null} closed Where closing it leads, if it can be closed.
 * @property {boolean} [isBlind] Show nothing but the title and the text.
 * @property {(reading: Reading) => boolean} [isReady] Whether it may take a verdict now.
 * @property {() => void} [after] Called once a verdict stands.
 * @property {Child} [actions] More buttons.
 * @property {(reading: Reading) => Child} [lead] Shown above the text.
 */

/** @type {(id: string, options: Options) => View} */
export function reader(id, { query, expansion, closed, isBlind, isReady, after, actions, lead }) {
  const answer = load("read", { id, query, name: expansion?.name }, { subject: "reader" });
  const reading = answer.data;
  if (!reading)
    return pane(
      "detail",
      "Document",
      { head: heading("Document", closed) },
      when(answer, () => null),
    );

  const { hash, title, text, verdict, places } = reading;
  /** @type {Subject} */
  const subject = { kind: "document", subject: hash, label: reading.id, verdict };
  const mayJudge = () => !answer.isLoading && (isReady?.(reading) ?? true);
  const matches = (text.length - 1) / 2;
  const head = [
    heading(title.join("") ? marked(title) : reading.id, closed),
    !isBlind && byline(reading),
    h(
      "div.actions",
      expansion && verdictButtons(expansion, subject, { isReady: mayJudge, after }),
      actions,
      matches > 0 &&
        button(nextMatch, [counted(matches, "match", "matches"), keyHint("m")], { class: "quiet", ...keyed("m") }),
    ),
  ];
  const found = h("details", h("summary", `Found in ${counted(reading.copies, "place")}`), places.map(placeDetails));
  const body = h("p.text.quoted", { "data-hash": hash }, marked(text));
  return pane("detail", "Document", { head, key: hash }, lead?.(reading), body, !isBlind && found);
}

/** @param {Reading} reading */
function byline({ id, title, places }) {
  const { source, author, date } = places.find((one) => one.id === id) ?? places[0];
  const parts = [
    title.join("") && h("bdi", id),
    searchLink({ source }, h("bdi", source)),
    author && searchLink({ author }, h("bdi", author)),
    day(date),
  ];
  return h("p.byline", parted(parts, " · "));
}

/** @param {Row} columns */
function placeDetails(columns) {
  const given = Object.entries(columns).filter(([, value]) => value !== null);
  return details(given.map(([name, value]) => [name, String(value)]));
}

function nextMatch() {
  const marks = [...document.querySelectorAll("#detail .text mark")];
  const at = marks.findIndex((mark) => mark.classList.contains("current"));
  const next = marks[(at + 1) % marks.length];
  marks[at]?.classList.remove("current");
  next.classList.add("current");
  next.scrollIntoView({ block: "center" });
}
