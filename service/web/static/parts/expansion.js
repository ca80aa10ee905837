// The open expansion: which it is, the form that changes it, and saving it.
import { elsewhere, go, place } from "../core/address.js";
import { get, post, under } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, draft, load, refresh } from "../core/store.js";
import { empty, field, form, keyed, menu, pane, when } from "./controls.js";
import { anyOf, commaList, quote, without } from "./format.js";

const WIDTHS = { narrow: "Only what is close to the seeds", medium: "The seeds' topic", wide: "Related topics too" };
const MODELS = [["auto"], ["1"], ["2"], ["3"], ["4"]];

/** Names the expansion in the address. Saving it does not change this. */
export function scope() {
  const { name, seed, exclude, width, model } = place;
  return JSON.stringify(seed.length ? [seed, exclude, width, model] : name);
}

export function opened() {
  const { name, seed, exclude, width, model } = place;
  if (!name && !seed.length) return null;
  return load("outline", name ? { name } : { seed, exclude, width, model }, { subject: scope() });
}

/**
 * The parameters that name an expansion to the service.
 * @param {Outline} expansion
 */
export const topicOf = ({ name, seeds, exclude, width, model }) =>
  name ? { name } : { seed: seeds, exclude, width, model };

/** @param {Outline} expansion */
export const titleOf = ({ name, seeds }) => name ?? seeds.join(", ");

/** @param {Outline} expansion */
export const seedQuery = ({ searched: { seeds, exclude } }) => without(anyOf(seeds), exclude.map(quote));

/**
 * A screen that is about the open expansion. Without one it shows a single message.
 * @type {(show: (expansion: Outline) => Child) => Contents}
 */
export function aboutExpansion(show) {
  const answer = opened();
  if (answer?.data) return { toolbar: expansionForm(), panes: show(answer.data) };
  const invitation = empty("Type a seed above: a word or phrase that marks what you are after.");
  const message = answer ? when(answer, () => null) : invitation;
  return { toolbar: expansionForm(), panes: pane("message", "Message", {}, message) };
}

/**
 * Save an expansion unless it is saved, and give its name.
 * @type {(expansion: Outline) => Promise<string>}
 */
export async function keep({ name, seeds, exclude, width, model }) {
  return name ?? (await post("keep", { seeds, exclude, width, model })).name;
}

/**
 * Put a name that was given in the scope `from` into the address, unless the analyst has moved on.
 * @type {(name: string, from: string) => void}
 */
export function adopt(name, from) {
  if (scope() === from && !place.name) go({ name }, { replace: true });
}

/**
 * Save today's queries as a run, and give its number.
 * @type {(name: string, choices?: object) => Promise<number>}
 */
export const saveRun = async (name, choices) => (await post(under(name, "revise"), choices)).run;

/** What the form says now, and the expansion that it was filled in on. */
export function asked() {
  const expansion = opened()?.data;
  const seeds = draft("seeds", scope(), (expansion?.seeds ?? place.seed).join(", "));
  const exclude = draft("exclude", scope(), (expansion?.exclude ?? place.exclude).join(", "));
  const width = draft("width", scope(), expansion?.width ?? (place.width || "medium"));
  const model = draft("model", scope(), expansion?.model ?? (place.model || "auto"));
  const isChanged = [seeds, exclude, width, model].some((typed) => typed.isChanged);
  return { expansion, seeds, exclude, width, model, isChanged };
}

/**
 * Open the expansion that the form asks for. Seeds that are saved keep their verdicts.
 * @type {(typed: ReturnType<typeof asked>, view: string) => Promise<void>}
 */
export async function apply({ expansion, seeds, exclude, width, model }, view) {
  const seed = expansion && !seeds.isChanged ? expansion.seeds : commaList(seeds.text);
  const excluded = expansion && !exclude.isChanged ? expansion.exclude : commaList(exclude.text);
  const isOpen = Boolean(expansion?.name) && !seeds.isChanged;
  if (!seed.length && !isOpen) throw new Error("Type a seed: a word or phrase that marks what you are after.");
  // A failure is shown by the screen that asks the same again.
  const saved = isOpen ? expansion : await get("outline", { seed }).catch(() => null);
  if (saved?.name) {
    const isSame = saved.name === expansion?.name;
    const choices = {
      exclude: isSame ? excluded : [...new Set([...saved.exclude, ...(exclude.isChanged ? excluded : [])])],
      width: width.isChanged ? width.text : saved.width,
      model: model.isChanged ? model.text : saved.model,
    };
    const before = { exclude: saved.exclude, width: saved.width, model: saved.model };
    if (JSON.stringify(choices) !== JSON.stringify(before)) await saveRun(saved.name, choices);
    if (!isSame || view !== place.view) go(elsewhere(view, { name: saved.name }));
    else if (place.seed.length)
      go({ name: saved.name, seed: [], exclude: [], width: "", model: "" }, { replace: true });
  } else {
    go(elsewhere(view, { seed, exclude: excluded, width: width.text, model: model.text }));
  }
  for (const typed of [seeds, exclude, width, model]) typed.forget();
  refresh();
}

function submit() {
  const typed = asked();
  const view = place.view === "overview" || typed.seeds.isChanged ? "expand" : place.view;
  act(() => apply(typed, view).then(() => undefined));
}

export function expansionForm() {
  const { expansion, seeds, exclude, width, model } = asked();
  const widths = Object.entries(WIDTHS).map(([value, title]) => {
    const onchange = () => {
      width.write(value);
      if (expansion) submit();
    };
    const props = { type: "radio", name: "width", value, checked: width.text === value, onchange };
    return h("label", { title }, h("input", props), h("span", value));
  });
  return form(
    submit,
    { id: "ask", "aria-label": "Expansion" },
    field("Seeds", seeds, { class: "wide", placeholder: "Words or phrases, with commas between", ...keyed("/") }),
    field("Exclude", exclude, { class: "half", placeholder: "Optional" }),
    h("fieldset.choices", { "aria-label": "Width", disabled: model.text !== "auto" }, widths),
    menu("Model", model, MODELS),
    h("button.primary", "Expand"),
  );
}
