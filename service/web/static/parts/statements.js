// What analysts state about terms. Unlike a verdict, a statement holds in every expansion.
import { ask, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, load, refresh } from "../core/store.js";
import { button, note, section } from "./controls.js";

const WORDING = { excluded: "is excluded everywhere", same_as: "is the same as", unrelated_to: "is unrelated to" };

/** @param {Statement} statement */
const sentence = ({ kind, term, other }) => [term, WORDING[kind], other].filter(Boolean).join(" ");

/** @type {(statement: Statement, options: { isWithdrawn: boolean }) => void} */
function send({ kind, term, other }, { isWithdrawn }) {
  act(async () => {
    await ask(isWithdrawn ? "DELETE" : "POST", url("statements"), { kind, term, other: other || null });
    refresh({ everything: true });
    return `${isWithdrawn ? "Withdrawn" : "Stated"}: ${sentence({ kind, term, other })}.`;
  });
}

/** @type {(statement: Statement, label: Child) => View} */
export const stateButton = (statement, label) => button(() => send(statement, { isWithdrawn: false }), label);

/**
 * The statements in force, or those about one term. Each can be withdrawn.
 * @param {string} [about]
 */
export function statementList(about) {
  const all = load("statements").data ?? [];
  const items = all
    .filter(({ term, other }) => about === undefined || [term, other].includes(about))
    .map((statement) => {
      const withdraw = button(() => send(statement, { isWithdrawn: true }), "Withdraw", { class: "quiet" });
      return h("li", { key: sentence(statement) }, h("span.quoted", sentence(statement)), withdraw);
    });
  return items.length > 0 && section("Statements", h("ul.verdicts.statements", items));
}

/** @type {(term: string, seeds: string[]) => View} */
export function stateSection(term, seeds) {
  const links = seeds.map((other) => [
    stateButton({ kind: "same_as", term, other }, h("span", "Same as ", h("bdi", other))),
    stateButton({ kind: "unrelated_to", term, other }, h("span", "Unrelated to ", h("bdi", other))),
  ]);
  return section(
    "State, for every expansion",
    h("div.actions", links, stateButton({ kind: "excluded", term }, "Exclude everywhere")),
    note("A statement is kept in the graph, and saved runs record it."),
  );
}
