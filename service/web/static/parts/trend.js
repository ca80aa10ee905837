// A term's share of the documents in each period.
import { go, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { searchLink, table } from "./controls.js";
import { number, percent } from "./format.js";

const WIDTH = 340;
const HEIGHT = 76;
/** Room above the highest bar for its value. */
const HEADROOM = 14;
const LABEL_WIDTH = 28;
const DAY_MS = 86_400_000;

/**
 * Gaps are drawn first, or they would cover their neighbours' values.
 * @param {View} column
 */
const isGap = (column) => column.selector === "rect.gap";

/** @type {(periods: Period[], q: string) => Child} */
export function trend(periods, q) {
  const step = WIDTH / periods.length;
  const most = Math.max(...periods.map(({ share }) => share ?? 0)) || 1;
  const searches = periods.map(({ period }, at) => ({ q, since: period, until: dayBefore(periods[at + 1]?.period) }));
  const labelled = withRoomForValue(periods, step);
  const columns = periods.map(({ period, documents, total, share }, at) => {
    const x = at * step;
    if (share === null) {
      return h(
        "rect.gap",
        { x, width: step, y: HEADROOM, height: HEIGHT - HEADROOM },
        h("title", `From ${period}: no documents`),
      );
    }
    const height = Math.max(((HEIGHT - HEADROOM) * share) / most, 1);
    const middle = Math.min(Math.max(x + step / 2, LABEL_WIDTH / 2), WIDTH - LABEL_WIDTH / 2);
    return h(
      "g.bar",
      { onclick: () => go(screen("search", searches[at])) },
      h("title", `From ${period}: ${number(documents)} of ${number(total)} documents`),
      h("rect.target", { x, width: step, y: 0, height: HEIGHT }),
      h("rect", { x: x + 0.1 * step, width: 0.8 * step, y: HEIGHT - height, height }),
      labelled.has(at) && h("text", { x: middle, y: HEIGHT - height - 3 }, percent(share)),
    );
  });
  const rows = periods.map(({ period, documents, total, share }, at) =>
    share === null
      ? [period, "–", "none", "–"]
      : [period, documents ? searchLink(searches[at], number(documents)) : "0", number(total), percent(share)],
  );
  const gaps = periods.some(({ share }) => share === null) && h("span.swatch.gap", "no documents");
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The trend. Its values follow." };
  return [
    h(
      "svg.trend",
      frame,
      columns.filter(isGap),
      columns.filter((column) => !isGap(column)),
    ),
    h("p.axis", h("span", periods[0].period), gaps, h("span", periods.at(-1)?.period)),
    h("details", h("summary", "Values"), table(["From", "#Documents", "#Of", "#Share"], rows)),
  ];
}

/**
 * The bars that get their value written above them: the highest first, and none that would meet another's.
 * @type {(periods: Period[], step: number) => Set<number>}
 */
function withRoomForValue(periods, step) {
  const bars = periods.map(({ share }, at) => ({ share: share ?? 0, at })).filter(({ share }) => share > 0);
  /** @type {(one: (typeof bars)[0], other: (typeof bars)[0]) => boolean} */
  const hides = (one, other) =>
    Math.abs(one.at - other.at) * step < LABEL_WIDTH && (one.share - other.share || other.at - one.at) > 0;
  return new Set(bars.filter((bar) => !bars.some((other) => hides(other, bar))).map(({ at }) => at));
}

/** @param {string | undefined} date */
function dayBefore(date) {
  return date ? new Date(Date.parse(date) - DAY_MS).toISOString().slice(0, 10) : "";
}
