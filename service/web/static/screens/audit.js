// Audit: judge a random sample blind, and learn how much the search missed.
import { screen } from "../core/address.js";
import { post, under } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, draft, load, refresh } from "../core/store.js";
import { empty, field, figures, form, heading, link, note, pane, section, table, when } from "../parts/controls.js";
import { aboutExpansion, adopt, keep, saveRun, scope } from "../parts/expansion.js";
import { counted, lowerBound, number } from "../parts/format.js";
import { judgingPane, queueOf } from "../parts/judging.js";

const USUAL_SIZE = 300;
const LEAST_SIZE = 4;
const MOST_SIZE = 10_000;
const STRATA = ["The found set", "The rest: likeliest", "The rest: less likely", "The rest: least likely"];

export const audit = () =>
  aboutExpansion((expansion) => {
    const { name, audit: drawn } = expansion;
    const head = heading("Audit", null);
    if (!name || !drawn)
      return [pane("list", "Audit", { head }, introduction(), sizeForm(expansion, null)), waitingPane()];
    const queue = queueOf(expansion, "audit");
    const left = queue.data?.left;
    if (left !== 0) {
      return [
        pane("list", "Audit", { head }, left != null && progress(drawn, left)),
        judgingPane(expansion, queue, { isBlind: true }),
      ];
    }
    const report = load("audit", {}, { path: under(name, "audit") });
    const again = report.data && section("Go further", sizeForm(expansion, report.data));
    return [
      pane("list", "Audit", { head }, progress(drawn, 0), again),
      pane("detail", "Findings", { head: heading("Findings", null) }, when(report, findings)),
    ];
  });

function introduction() {
  return [
    h(
      "p",
      "An audit measures what the search missed. You judge a random sample, not knowing which documents were found.",
    ),
    note("Choose its size before you judge. A rare topic in a large corpus needs a large sample."),
  ];
}

const waitingPane = () =>
  pane("detail", "Document", {}, empty("The sample's documents will be shown here, one at a time."));

/** @type {(drawn: { run: number, size: number }, left: number) => Child} */
function progress({ run, size }, left) {
  return [
    figures([
      ["judged", number(size - left)],
      ["to go", number(left)],
    ]),
    h("progress", { max: size, value: size - left, "aria-label": "The share of the sample that is judged" }),
    note(
      `A sample of ${number(size)} for run ${run}.`,
      left > 0 && " Nothing is marked, so that the search cannot sway you.",
    ),
  ];
}

/** @type {(expansion: Outline, last: Audit | null) => View} */
function sizeForm(expansion, last) {
  const size = draft(
    "size",
    `${scope()} ${last?.sample}`,
    String(last ? last.sample + (last.more_verdicts ?? 0) : USUAL_SIZE),
  );
  /** @param {SubmitEvent} event */
  const draw = ({ submitter }) => {
    const from = scope();
    const isNew = submitter?.id === "draw";
    act(async () => {
      const name = await keep(expansion);
      if (isNew) await saveRun(name);
      const seed = last ? last.seed + Number(isNew) : 0;
      const sample = await post(under(name, "audit"), { size: Number(size.text), seed });
      adopt(name, from);
      refresh();
      return `The sample of ${name} has ${counted(sample.length, "document")}.`;
    });
  };
  return form(
    draw,
    { class: "stack" },
    field("Sample size", size, { type: "number", min: LEAST_SIZE, max: MOST_SIZE, required: true }),
    last && h("button", { id: "enlarge" }, "Enlarge this sample"),
    h("button", { id: "draw", class: !last && "primary" }, last ? "Audit today's queries anew" : "Draw the sample"),
    last && note("If you add to a sample until its limits please you, they hold less often than stated."),
  );
}

/** @param {Audit} report */
function findings({ recall_low, precision_low, missed_high, statement, strata }) {
  const rows = strata.map(({ size, sampled, relevant }, at) => [STRATA[at], ...[size, sampled, relevant].map(number)]);
  return h(
    "div.prose",
    figures([
      ["of the relevant were found", lowerBound(recall_low)],
      ["relevant were missed", `≤ ${number(missed_high)}`],
      ["of the found are relevant", lowerBound(precision_low)],
    ]),
    statement.split("\n\n").map((paragraph) => h("p.statement", paragraph)),
    table(["Drawn from", "#Documents", "#Sampled", "#Relevant"], rows),
    h("p.more", link(screen("results"), "Hand over the results", { class: "button" })),
  );
}
