// The slider, which moves every page to an earlier event.

import { h } from "./dom.js";
import { href, isLive, place, store } from "./store.js";
import { moment, number } from "./wording.js";

const MOVE_MS = 110; // Safari allows only a hundred changes of address in ten seconds.

let pendingMove; // Where the slider is, until the address follows. null is the present.

/** The slider moves at once. During a drag, the address follows at intervals. */
function moveTo(seq) {
  const waiting = pendingMove !== undefined;
  pendingMove = seq < store.pulse.head ? Math.max(seq, 1) : null;
  store.draw();
  if (waiting) return;
  setTimeout(() => {
    const to = href(place().path, pendingMove);
    pendingMove = undefined;
    location.replace(to);
  }, MOVE_MS);
}

export function slider({ event }) {
  const { head } = store.pulse;
  const at = pendingMove === undefined ? place().at : pendingMove;
  const seq = Math.min(at ?? head, head);
  const step = (by, label, sign) =>
    h(
      "button.step",
      {
        "aria-label": label,
        title: label,
        disabled: seq + by < 1 || seq + by > head,
        onclick: () => moveTo(seq + by),
      },
      sign,
    );
  const oninput = ({ target }) => moveTo(Number(target.value));
  return h(
    `.slider.${at === null ? "" : "past"}`,
    h(".steps", step(-1, "One event back", "‹"), step(1, "One event on", "›")),
    h("input", {
      type: "range",
      min: 1,
      max: head,
      value: seq,
      "aria-label": "Position in the log",
      oninput,
    }),
    h(
      ".position",
      h("span.figure", `Event ${number(seq)} of ${number(head)}`),
      h(
        "span.muted",
        at === null || !event
          ? "Drag to go back in time"
          : `${moment(event.time)} · ${event.mission} ${event.text}`,
      ),
    ),
    h(
      "button.return",
      { disabled: at === null, onclick: () => moveTo(head) },
      isLive() ? "Back to now" : "To the end",
    ),
  );
}
