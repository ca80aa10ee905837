// The page is one function of the address and of the service's answers. This file runs it whenever either changes.
import { onMove, readAddress } from "./core/address.js";
import { patch } from "./core/dom.js";
import { keepingFocus, listenForKeys } from "./core/keys.js";
import { drawWith, redraw, refresh } from "./core/store.js";
import { borrowToken, takeToken } from "./core/token.js";
import { shell } from "./shell.js";

function follow() {
  if (takeToken()) refresh({ everything: true });
  readAddress();
}

takeToken();
await borrowToken();
onMove(redraw);
drawWith(() => keepingFocus(() => patch(document.body, shell())));
addEventListener("popstate", follow);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
listenForKeys();
follow();
