// The page's own types. Those of the service's answers are in answers.d.ts.

interface View {
  selector: string;
  props: Props;
  children: (View | string)[];
}
type Child = View | string | false | null | undefined | Child[];
interface Props {
  key?: string;
  id?: string;
  class?: string | false;
  made?: (element: Element) => void;
  [name: string]: unknown;
}

/** A request's parameters. Empty ones are left out. */
type Fields = Record<string, string | number | boolean | string[] | null | undefined>;

interface Loaded<T> {
  data?: T;
  error: string;
  isLoading: boolean;
}

interface Draft {
  id: string;
  text: string;
  isChanged: boolean;
  write(text: string): void;
  /** Drop it once it has been sent, unless more was typed since. */
  forget(): void;
}

/** What a screen puts into the shell. */
interface Contents {
  toolbar?: Child;
  panes: Child;
}

interface Place {
  view: string;
  /** The expansion: a saved one's name, or else its seeds and choices. */
  name: string;
  seed: string[];
  exclude: string[];
  width: string;
  model: string;
  /** A search, its filters, and the page of a list. */
  q: string;
  since: string;
  until: string;
  source: string;
  author: string;
  among: string;
  page: string;
  /** What is open: a community, a term, its edge to an `other`, and a document with a query to `mark` in it. */
  topic: string;
  term: string;
  other: string;
  doc: string;
  mark: string;
  /** A review's order, and the documents that were passed over. */
  order: string;
  skip: string[];
  /** Which list of a screen is shown, of which `run`, and only what is new `after` which run. */
  part: string;
  run: string;
  after: string;
  /** Whose leads are listed, of which kind, and the open identifier, author, source or alias. */
  within: string;
  kind: string;
  lead: string;
  /** A statement, or a named query with its arguments as `name=value`, and the open node of its drawing. */
  cypher: string;
  named: string;
  argument: string[];
  node: string;
}

/** A term or a document, as a verdict names it. */
interface Subject {
  kind: "term" | "document";
  /** The term, or the document's hash. */
  subject: string;
  label: string;
  /** The verdict that the page shows on it. */
  verdict: Verdict | null | undefined;
}

interface Point {
  x: number;
  y: number;
}
interface Link {
  source: string;
  target: string;
  class?: string;
  thickness?: number;
  /** Written on the line. */
  caption?: string;
}
/** All that a drawing shows, and what a click on it does. */
interface Picture {
  /** The answer that it was made from. A new one starts with no pan or zoom. */
  origin: object;
  nodes: (Box & { class?: string })[];
  links: Link[];
  /** The open node, or the two ends of the open link. */
  chosen: string[];
  open(name: string): void;
  openLink?(link: Link): void;
}

declare const SwaggerUIBundle: (options: object) => { preauthorizeApiKey(name: string, key: string | null): void };
