// Requests to the service.
import { token } from "./token.js";

const KEEP_DOWNLOAD_MS = 60_000;

/** The service's own account of what it would not do, and why. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {(path: string, parameters?: Fields) => string} */
export function url(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? ""].flat().map((value) => [name, String(value)]),
  );
  return `/api/${path}?${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

/** @type {(method: string, address: string, body?: object) => Promise<Response>} */
async function send(method, address, body) {
  const headers = { authorization: `Bearer ${token()}`, "content-type": "application/json" };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The service does not answer. Start it with `termweave serve`, and open the address it prints.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const { status } = response;
  throw new Refusal(detail ?? `The service failed with status ${status}. Its terminal says why.`, status);
}

/** @type {<R extends keyof Answers>(route: R, parameters: Fields) => Promise<Answers[R]>} */
export const get = (route, parameters) => ask("GET", url(route, parameters));

/** @type {(path: string, body?: object) => Promise<any>} */
export const post = (path, body = {}) => ask("POST", url(path), body);

/** @type {(method: string, address: string, body?: object) => Promise<any>} */
export async function ask(method, address, body) {
  const response = await send(method, address, body);
  return response.status === 204 ? null : response.json();
}

/** @type {(name: string, route: string) => string} */
export const under = (name, route) => `expansions/${encodeURIComponent(name)}/${route}`;

/**
 * Save an answer as a file whose name starts with `stem`.
 * @type {(path: string, parameters: Fields, stem: string) => Promise<{ file: string, warnings: string[] }>}
 */
export async function download(path, parameters, stem) {
  const response = await send("GET", url(path, parameters));
  const link = document.createElement("a");
  link.download = `${stem}-${response.headers.get("content-disposition")?.match(/"(.+)"/)?.[1]}`;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_DOWNLOAD_MS);
  return { file: link.download, warnings: JSON.parse(response.headers.get("termweave-warnings") ?? "[]") };
}
