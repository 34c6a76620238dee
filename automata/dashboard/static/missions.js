// The list of all missions, and a mission's row in any list.

import { h } from "./dom.js";
import { badge, card, causeTag, nothing, prose, when } from "./parts.js";
import { href, store } from "./store.js";
import { causeName, cost, counted, number, words } from "./wording.js";

const LISTED_MAX = 300;

export function missionRow(mission, now) {
  const { id, title, cause, reason, undone, rounds, notes = [] } = mission;
  return h(
    "a.row",
    { href: href(`missions/${id}`), "data-key": id },
    h("span.id", id),
    h(
      "span.what",
      h("span.title", prose(title)),
      reason && h("span.why", cause && causeTag(cause), prose(reason)),
      [undone, ...notes].map((note) => note && h("span.why", prose(note))),
    ),
    h(
      "span.figures",
      rounds || mission.cost_usd ? `${counted(rounds, "round")} · ${cost(mission)}` : "",
    ),
    when(mission.time, now),
    badge(mission.state),
  );
}

const isPicked = (mission) => {
  const [property, value] = store.filter.split(" ");
  return !store.filter || mission[property] === value;
};

/** A button for each value that the property has, the commonest first. */
function filters(missions, property, label, name) {
  const values = missions.map((mission) => mission[property]).filter(Boolean);
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const chip = ([value, count]) => {
    const filter = `${property} ${value}`;
    const onclick = () => {
      store.filter = store.filter === filter ? "" : filter;
      store.draw();
    };
    return h(
      "button.chip",
      { "data-key": filter, "aria-pressed": String(store.filter === filter), onclick },
      name(value),
      " ",
      h("span.muted", number(count)),
    );
  };
  const chips = [...counts].sort(([, a], [, b]) => b - a).map(chip);
  return (
    chips.length > 0 &&
    h(".chips", { role: "group", "aria-label": label }, h("span.muted", label), h("", chips))
  );
}

export function missionsPage({ missions, now }) {
  if (!missions.some(isPicked)) store.filter = ""; // Its button has gone.
  const terms = store.search.toLowerCase().split(/\s+/);
  const found = missions.filter(isPicked).filter(({ id, title, state, cause, reason }) => {
    const text = `${id} ${title} ${words(state)} ${causeName(cause)} ${reason}`.toLowerCase();
    return terms.every((term) => text.includes(term));
  });
  const oninput = (event) => {
    store.search = event.target.value;
    store.draw();
  };
  const label = "Search by title, id, state or cause";
  return card(
    "Missions",
    counted(found.length, "mission"),
    h("input.search", {
      type: "search",
      value: store.search,
      placeholder: label,
      "aria-label": label,
      oninput,
    }),
    filters(missions, "state", "State", words),
    filters(missions, "cause", "Cause", causeName),
    found.slice(0, LISTED_MAX).map((mission) => missionRow(mission, now)),
    found.length > LISTED_MAX &&
      nothing(`These are the latest ${LISTED_MAX}. Search to find the others.`),
    !found.length && nothing(missions.length ? "No mission matches." : "No missions yet."),
  );
}
