// The service's token. It is kept for this tab only: a cookie would go to every port of this machine.

const PATIENCE_MS = 1000;
const tabs = new BroadcastChannel("token");

export const token = () => sessionStorage.getItem("token");

/** Move a token out of the address bar, and tell whether there was one. */
export function takeToken() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const given = fields.get("token");
  if (!given) return false;
  // What the tab remembers of an earlier service, such as its verdicts' numbers, is not true of this one.
  if (given !== token()) sessionStorage.clear();
  sessionStorage.setItem("token", given);
  fields.delete("token");
  history.replaceState(null, "", fields.size ? `#${fields}` : location.pathname);
  return true;
}

/** A link that is opened in a new tab has no token, so ask the other tabs of this origin. Answer them in turn. */
export async function borrowToken() {
  const { promise: answered, resolve } = Promise.withResolvers();
  tabs.onmessage = ({ data }) => {
    if (token()) {
      if (leadsTo(data.asked)) tabs.postMessage({ lent: data.asked, token: token() });
    } else if (data.lent === location.href) {
      sessionStorage.setItem("token", data.token);
      resolve(null);
    }
  };
  if (token()) return;
  tabs.postMessage({ asked: location.href });
  setTimeout(resolve, PATIENCE_MS);
  await answered;
}

/**
 * Whether this tab shows an address or links to it. So another site cannot open the explorer on Cypher of its own.
 * @param {string} address
 */
const leadsTo = (address) => [location, ...document.links].some(({ href }) => href === address);
