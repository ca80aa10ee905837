// Describe elements with `h`, and let `patch` make the page match. Strings only ever become text nodes and attribute
// values, so nothing from a document is read as markup.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "g", "line", "rect", "text", "title"]);
/** These are no attributes: `key` tells siblings apart, `made` is called with a new element, and the rest are state. */
const SPECIAL = new Set(["key", "made", "class", "value", "checked"]);

/** @type {WeakMap<Node, View>} */
const shown = new WeakMap();

/**
 * Describe an element by "tag.class.class", optional properties, and children. Empty children are left out.
 * @param {string} selector
 * @param {(Props | Child)[]} rest
 * @returns {View}
 */
export function h(selector, ...rest) {
  const [first] = rest;
  const hasProps = typeof first === "object" && first !== null && !Array.isArray(first) && !("selector" in first);
  const props = hasProps ? /** @type {Props} */ (rest.shift()) : {};
  return { selector, props, children: flatten(/** @type {Child[]} */ (rest)) };
}

/**
 * Make an element's children match their description. Elements that stay keep their focus, scroll and selection.
 * @param {Element} parent
 * @param {Child} children
 */
export function patch(parent, children) {
  const wanted = flatten(children);
  const spare = Map.groupBy([...parent.childNodes].reverse(), identityOfNode);
  const nodes = wanted.map((child) => spare.get(identity(child))?.pop() ?? create(child));
  for (const unused of spare.values()) for (const node of unused) node.remove();
  let next = parent.firstChild;
  for (const [at, node] of nodes.entries()) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    const child = wanted[at];
    if (typeof child !== "string") update(/** @type {Element} */ (node), child);
    else if (node.nodeValue !== child) node.nodeValue = child;
  }
}

/** @type {(child: Child) => (View | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}

/** @param {View | string} child */
function identity(child) {
  return typeof child === "string" ? "" : `${child.selector}#${child.props.id ?? ""} ${child.props.key ?? ""}`;
}

/** @param {Node} node */
function identityOfNode(node) {
  const view = shown.get(node);
  if (view) return identity(view);
  return node instanceof Text ? "" : "foreign";
}

/** @type {(child: View | string) => ChildNode} */
function create(child) {
  if (typeof child === "string") return document.createTextNode(child);
  const [tag] = child.selector.split(".");
  return SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

/** @type {(element: Element, view: View) => void} */
function update(element, view) {
  const before = shown.get(element)?.props;
  const { props } = view;
  shown.set(element, view);
  for (const name of Object.keys({ ...before, ...props })) {
    if (!SPECIAL.has(name) && before?.[name] !== props[name]) setProperty(element, name, props[name]);
  }
  if (!before || before.class !== props.class) {
    const classes = [...view.selector.split(".").slice(1), props.class].filter(Boolean);
    setProperty(element, "class", classes.join(" ") || null);
  }
  patch(element, view.children);
  for (const name of ["value", "checked"]) {
    const isUnset = !before || Reflect.get(element, name) !== props[name];
    if (name in props && isUnset) Reflect.set(element, name, props[name]);
  }
  if (!before) props.made?.(element);
}

/** @type {(element: Element, name: string, value: unknown) => void} */
function setProperty(element, name, value) {
  if (name.startsWith("on")) Reflect.set(element, name, value);
  else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}
