// What came of the owner's last action. It has a row of its own, above the slider.

import { h } from "./dom.js";
import { fold, list, prose } from "./parts.js";
import { store } from "./store.js";

const DETAILS = "notice details";
let timer;

/** It stays for about as long as it takes to read, or while its details are open. */
export function notify(notice) {
  store.notice = notice;
  store.toggled.delete(DETAILS);
  clearTimeout(timer);
  const expire = () => store.toggled.get(DETAILS) || notify(null);
  if (notice) timer = setTimeout(expire, 4000 + 60 * notice.message.length);
  store.draw();
}

/** `next` is a button for what the owner will want to do now. */
export function noticeBar(next) {
  const { message, notes = [] } = store.notice ?? {};
  return h(
    ".notice",
    { role: "status" },
    message && [
      h(
        "",
        h("p", prose(message)),
        notes.length > 0 && fold(DETAILS, "Details", () => list(notes)),
      ),
      next,
      h("button.plain", { "aria-label": "Dismiss", onclick: () => notify(null) }, "✕"),
    ],
  );
}
