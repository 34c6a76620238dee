// The account of the last day, as `automata digest` gives it.

import { decisions } from "./decisions.js";
import { h } from "./dom.js";
import { missionRow } from "./missions.js";
import { card, missionLink, said } from "./parts.js";
import { needsCard } from "./requests.js";
import { isLive, store, toggle } from "./store.js";

const FIRST = 6;

/** The first few, and a button for the rest. */
export function some(key, items, draw) {
  const shown = store.toggled.get(key) || items.length <= FIRST + 2 ? items : items.slice(0, FIRST);
  const onclick = () => toggle(key, true);
  const more = items.length - shown.length;
  return [shown.map(draw), more > 0 && h("button.plain.more", { onclick }, `Show ${more} more`)];
}

export function summary({ summary: [needs, ...rest], needs: count }) {
  return h(
    "p.facts",
    h(count ? "span.warn" : "span", needs),
    h("span", `In the last day: ${rest.join(", ")}`),
  );
}

export function needsYou({ requests, morning: { waiting, troubles }, now }) {
  const stopped = (data) => {
    const { mission, can } = data;
    const advice = !can.length && isLive() && "It goes on when Automata is started again.";
    return h(
      ".stopped",
      { "data-key": mission.id },
      missionRow(advice ? { ...mission, notes: [advice] } : mission, now),
      isLive() && can.length > 0 && decisions(data, { quiet: true }),
    );
  };
  const rows = some("all that wait", waiting, stopped);
  const trouble = ({ title, mission, lines }) =>
    h(
      "article.item",
      h("p", h("strong", title), " ", mission && missionLink(mission)),
      lines.map(said),
    );
  const count = requests.length + troubles.length + waiting.length;
  return count > 0 && needsCard(requests, now, troubles.map(trouble), rows);
}

export function outcomes({ morning, now }) {
  const stopped = morning.waiting.length ? "Also stopped" : "Stopped";
  const section = (title, rows) =>
    rows.length > 0 &&
    card(
      title,
      "in the last day",
      some(`all ${title}`, rows, (row) => missionRow(row, now)),
    );
  return [section("Delivered", morning.delivered), section(stopped, morning.stopped)];
}
