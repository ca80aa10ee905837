// Requests to the service. The token is kept for this tab only: a cookie would go to every port of this machine.

/** Move a token out of the address bar, and tell whether there was one. */
export function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return false;
  sessionStorage.setItem("token", given);
  history.replaceState(history.state, "", location.pathname);
  return true;
}

export const token = () => sessionStorage.getItem("token");

async function send(path, parameters = {}, body = undefined) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values ?? []].flat().map((one) => [name, one]));
  const response = await fetch(`/api/${path}?${new URLSearchParams(pairs)}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token()}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The service does not answer. Start it with `termweave serve`, and open the address it prints.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service failed with status ${response.status}. Its terminal says why.`);
}

export const get = async (path, parameters) => (await send(path, parameters)).json();
export const post = async (path, body = {}) => (await send(path, {}, body)).json();

/** Save an answer as a file whose name starts with `stem`, and return that name. */
export async function download(path, parameters, stem) {
  const response = await send(path, parameters);
  const link = document.createElement("a");
  link.download = `${stem}-${response.headers.get("content-disposition").match(/"(.+)"/)[1]}`;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
