// Review: one key a document, in an order that learns from each verdict.
import { place, screen } from "../core/address.js";
import { figures, heading, link, note, pane, section, switcher } from "../parts/controls.js";
import { aboutExpansion } from "../parts/expansion.js";
import { number } from "../parts/format.js";
import { judgingPane, queueOf } from "../parts/judging.js";
import { verdictList } from "../parts/verdicts.js";

const ORDERS = {
  likely: { name: "Likeliest", use: "Finds the relevant documents with the least reading." },
  doubtful: {
    name: "Most doubtful",
    use: "Teaches the queries where the topic ends. Twenty verdicts do most of that.",
  },
};

export const review = () =>
  aboutExpansion((expansion) => {
    const order = place.order === "doubtful" ? "doubtful" : "likely";
    const orders = Object.entries(ORDERS).map(([value, { name }]) => ({
      name,
      to: { order: value, doc: "" },
      isCurrent: value === order,
    }));
    const counts = /** @type {const} */ (["accepted", "rejected"]).map((part) => {
      const count = number(expansion[part]);
      return /** @type {[string, Child]} */ ([
        part,
        expansion[part] ? link(screen("results", { part }), count) : count,
      ]);
    });
    const judged = expansion.verdicts.filter((verdict) => verdict.hash);
    const recent = judged.length
      ? verdictList(expansion, judged)
      : note("Press a to accept a document, or r to reject it. The next one follows.");
    return [
      pane(
        "list",
        "Progress",
        { head: [heading("Review", null), switcher("Order", orders), note(ORDERS[order].use)] },
        figures(counts),
        section("Latest verdicts", recent),
      ),
      judgingPane(expansion, queueOf(expansion, order), { isBlind: false }),
    ];
  });
