// Verdicts. Each names the expansion and the subject that were on the screen, and undo takes back this tab's own.
import { go, place } from "../core/address.js";
import { post, Refusal, under } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, refresh } from "../core/store.js";
import { button, keyed, keyHint, link, termLink } from "./controls.js";
import { adopt, keep, scope, titleOf } from "./expansion.js";

/** @typedef {{ name: string, number: number, label: string, hash: string | null, accepted: boolean }} Given */

/**
 * The verdict last asked for on each answer that describes an expansion. A verdict brings a new answer, so to ask the
 * same on the old one is a double press.
 * @type {WeakMap<Outline, string>}
 */
const intents = new WeakMap();

/** @type {() => Given[]} */
const given = () => JSON.parse(sessionStorage.getItem("given") ?? "[]");
/** @param {Given[]} verdicts */
const remember = (verdicts) => sessionStorage.setItem("given", JSON.stringify(verdicts));
/** @param {boolean} accepted */
export const word = (accepted) => (accepted ? "accepted" : "rejected");

/** @type {(expansion: Outline, subject: Subject, accepted: boolean, after?: () => void) => void} */
function judge(expansion, { kind, subject, label, verdict }, accepted, after) {
  const from = scope();
  const intent = JSON.stringify([kind, subject, accepted]);
  if (verdict?.accepted === accepted) return after?.();
  if (intents.get(expansion) === intent) return;
  intents.set(expansion, intent);
  act(async () => {
    try {
      const name = await keep(expansion);
      /** @type {Verdict[]} */
      const [{ number, hash }] = await post(under(name, "judgements"), { verdicts: [{ kind, subject, accepted }] });
      remember([...given(), { name, number, label, hash, accepted }]);
      if (scope() === from) after?.();
      adopt(name, from);
      return `${accepted ? "Accepted" : "Rejected"} ${label} for ${name}.`;
    } finally {
      refresh();
    }
  });
}

/** @type {(verdict: Given) => Promise<string>} */
async function withdraw({ name, number, label, accepted }) {
  const forget = () => remember(given().filter((one) => one.name !== name || one.number !== number));
  await post(under(name, "undo"), { numbers: [number] }).catch((error) => {
    if (error instanceof Refusal && error.status === 400) forget(); // It was undone elsewhere.
    throw error;
  });
  forget();
  refresh();
  return `Undone: ${label} is no longer ${word(accepted)} for ${name}.`;
}

/** @param {Outline} expansion */
export function undoButton(expansion) {
  /** @param {string | null} name */
  const lastUnder = (name) => given().findLast((verdict) => verdict.name === name);
  const undo = () => {
    const from = scope();
    act(async () => {
      const verdict = lastUnder(expansion.name ?? (scope() === from ? place.name : null));
      if (!verdict) return `This tab has no verdict to undo for ${titleOf(expansion)}.`;
      const status = await withdraw(verdict);
      const isReviewing = scope() === from && place.view === "review";
      if (isReviewing && verdict.hash) go({ doc: verdict.hash }, { replace: true });
      return status;
    });
  };
  const last = lastUnder(expansion.name);
  const title = last && `Undo: ${last.label} ${word(last.accepted)}`;
  return button(undo, ["Undo", keyHint("u")], {
    id: "undo",
    class: last ? "quiet" : "quiet idle",
    title,
    ...keyed("u"),
  });
}

/**
 * Accept and Reject. They do nothing while `isReady` says no, and `after` is called once a verdict stands.
 * @type {(expansion: Outline, subject: Subject, options?: { isReady?: () => boolean, after?: () => void }) => View}
 */
export function verdictButtons(expansion, subject, { isReady = () => true, after } = {}) {
  /** @type {(accepted: boolean, id: string, name: string) => View} */
  const choice = (accepted, id, name) => {
    const isChosen = subject.verdict?.accepted === accepted;
    /** @param {MouseEvent} event */
    const press = (event) => event.detail < 2 && isReady() && judge(expansion, subject, accepted, after);
    const props = { id, class: id, "aria-pressed": isChosen, "aria-disabled": !isReady(), ...keyed(id[0]) };
    return button(press, [name, keyHint(id[0])], props);
  };
  const whose = h("span.whose", "for ", h("b", h("bdi", titleOf(expansion))));
  return h("div.verdict", choice(true, "accept", "Accept"), choice(false, "reject", "Reject"), whose);
}

/** @type {(expansion: Outline, verdicts: Verdict[]) => View} */
export function verdictList({ name }, verdicts) {
  const items = verdicts.map(({ number, subject, hash, accepted, title, disputed }) => {
    const undo = () => act(() => withdraw({ name: name ?? "", number, label: subject, hash, accepted }));
    return h(
      "li",
      { key: String(number) },
      h("span.sign", { class: word(accepted), role: "img", "aria-label": word(accepted) }, accepted ? "✓" : "✕"),
      hash ? link({ doc: hash, mark: "" }, h("bdi", title || subject)) : termLink(subject),
      disputed && h("span.tag", "disputed"),
      button(undo, "Undo", { class: "quiet", "aria-label": `Undo the verdict on ${subject}` }),
    );
  });
  return h("ul.verdicts", items);
}
