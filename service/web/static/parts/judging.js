// One document after another, for review and audit: a verdict brings the next.
import { go, place } from "../core/address.js";
import { h } from "../core/dom.js";
import { isActing, load, redraw } from "../core/store.js";
import { button, empty, keyed, keyHint, note, pane, when } from "./controls.js";
import { scope, topicOf } from "./expansion.js";
import { reader } from "./reader.js";

/** A key that comes this soon after a document is the second half of a double press, and no verdict on it. */
const SETTLING_MS = 250;
const MOST_SKIPPED = 50;
/** In a longer text, the passage that ranked it is quoted first. */
const LONG_TEXT = 1500;

let latest = { hash: "", isSettled: false };

/** @type {(expansion: Outline, order: string) => Loaded<Queue>} */
export function queueOf(expansion, order) {
  const top = Math.min(place.skip.length, MOST_SKIPPED) + 1;
  return load("queue", { ...topicOf(expansion), order, top }, { subject: `${scope()} ${order}` });
}

/** @param {string} hash */
function isSettled(hash) {
  if (latest.hash !== hash) {
    const shown = { hash, isSettled: false };
    latest = shown;
    setTimeout(() => {
      shown.isSettled = true;
      redraw();
    }, SETTLING_MS);
  }
  return latest.isSettled;
}

/** @type {(expansion: Outline, answer: Loaded<Queue>, options: { isBlind: boolean }) => View} */
export function judgingPane(expansion, answer, { isBlind }) {
  const queue = answer.data;
  const next = queue?.rows.find(({ hash }) => !place.skip.includes(hash));
  // While the service looks past a skipped document, that one stays.
  const id = place.doc || next?.hash || (answer.isLoading && place.skip.at(-1));
  if (!queue || !id) return pane("detail", "Document", {}, when(answer, nothingLeft));

  const skip = () => go({ doc: "", skip: [...new Set([...place.skip, id])].slice(-MOST_SKIPPED) }, { replace: true });
  return reader(id, {
    query: queue.query,
    expansion,
    closed: place.doc ? { doc: "" } : null,
    isBlind,
    isReady: ({ hash }) => isSettled(hash) && hash === id && !answer.isLoading && !isActing(),
    after: () => place.doc === id && go({ doc: "" }, { replace: true }),
    actions: button(skip, ["Skip", keyHint("s")], { id: "skip", ...keyed("s") }),
    lead: ({ hash, text }) =>
      next?.why &&
      next.hash === hash &&
      h(
        "div.why",
        note("Ranked by ", h("bdi", next.why), next.like && ["; most like ", h("bdi", next.like)], "."),
        text.join("").length > LONG_TEXT && h("blockquote.quoted", next.snippet),
      ),
  });
}

function nothingLeft() {
  if (!place.skip.length) return empty("Every document has a verdict.");
  return empty(
    "Only skipped documents are left. ",
    button(() => go({ skip: [] }, { replace: true }), "Go back to them"),
  );
}
