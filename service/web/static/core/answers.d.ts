// What the service answers, as far as the page reads it.

/** Text in which every second string is a match. */
type Marked = string[];
type Row = Record<string, unknown>;

interface Answers {
  status: { workspace: string; documents: number; duplicates: number; terms: number; languages: string };
  sources: { source: string; records: number }[];
  communities: Community[];
  expansions: Run[];
  hits: Page;
  found: Page;
  judged: Page;
  read: Reading;
  outline: Outline;
  proposals: { rows: Proposal[]; note: string | null };
  explain: Evidence;
  trend: Period[];
  neighbours: { term: string; weight: number; npmi: number }[];
  network: TermDrawing;
  queue: Queue;
  audit: Audit;
  triage: Origin[];
  identifiers: { identifier: string; kind: string; documents: number; total: number }[];
  aliases: Alias[];
  statements: Statement[];
  queries: NamedQuery[];
  query: Row[];
  drawing: ResultDrawing;
}

interface Community {
  community: number;
  name: string;
  size: number;
  terms: string[];
}
interface Run {
  name: string;
  run: number;
  time: string;
  seeds: string;
}

interface Hit {
  id: string;
  hash: string;
  title: Marked;
  snippet: Marked;
  source: string;
  author: string | null;
  date: string | null;
  accepted: boolean | null;
  group: number;
}
interface Page {
  total: number;
  distinct: number;
  rows: Hit[];
  query?: string | null;
}
interface Reading {
  id: string;
  hash: string;
  title: Marked;
  text: Marked;
  verdict: Verdict | null;
  copies: number;
  places: (Row & Pick<Hit, "id" | "source" | "author" | "date">)[];
}

interface Verdict {
  number: number;
  kind: "term" | "document";
  subject: string;
  hash: string | null;
  accepted: boolean;
  author: string;
  title?: string | null;
  disputed?: boolean;
}
interface Outline {
  name: string | null;
  seeds: string[];
  exclude: string[];
  model: string;
  width: string;
  /** With the words that are stated to be the same. */
  searched: { seeds: string[]; exclude: string[] };
  /** Whether documents that Cypher chose stand in for the seeds' own. */
  has_focus: boolean;
  seed_forms: string[];
  seed_hits: number;
  runs: number;
  accepted: number;
  rejected: number;
  /** Those on terms, and the last few on documents; the latest first. */
  verdicts: Verdict[];
  audit: { run: number; size: number; stands: boolean } | null;
}

interface Precision {
  precision?: number | null;
  precision_low?: number | null;
  precision_high?: number | null;
}
interface Proposal extends Precision {
  rank: number;
  query: string;
  hits: number;
  new: number;
  paths: string[][];
  alias_of: string | null;
}
interface Evidence extends Precision {
  hits: number;
  same_as: string[];
  new?: number;
  path?: string[];
  spellings: { spelling: string; count: number }[];
}
interface Period {
  period: string;
  documents: number;
  total: number;
  share: number | null;
}
interface Queue {
  rows: { id: string; hash: string; snippet?: string; why?: string; like?: string | null }[];
  query: string | null;
  left: number | null;
}
interface Audit {
  number: number;
  run: number;
  seed: number;
  sample: number;
  documents: number;
  recall_low: number;
  precision_low: number | null;
  missed_high: number;
  more_verdicts: number | null;
  statement: string;
  strata: { size: number; sampled: number; relevant: number }[];
}
interface Origin {
  author?: string;
  source?: string;
  copies: number;
  with_seeds: number;
}

interface Alias {
  term: string;
  kind: string;
  strong: boolean;
  stated: boolean;
  documents: number;
  total: number;
  shared: number;
  term_context: string;
  alias_context: string;
  ids: string[];
}
interface Statement {
  kind: "excluded" | "same_as" | "unrelated_to";
  term: string;
  other?: string | null;
}

interface Box extends Point {
  term: string;
  label: string;
  font: number;
  colour: number;
  width: number;
  height: number;
}
interface TermDrawing {
  nodes: (Box & { seed?: boolean })[];
  edges: { source: string; target: string; npmi: number }[];
  steps: { source: string; target: string }[];
  legend: { colour: number; name: string }[];
}
interface ResultNode extends Box {
  kind: string;
  properties: Row;
}
interface ResultDrawing {
  nodes: ResultNode[];
  edges: { source: string; target: string; type: string; properties: Row }[];
  left_out: number;
}
interface NamedQuery {
  name: string;
  summary: string;
  parameters: { name: string; type: string; default: string | number | null; summary: string }[];
}
