// Plots are plain elements, so they reflow, follow the theme, and can be read aloud.

import { h } from "./dom.js";
import { card, checkTone, fold, list, missionLink, nothing } from "./parts.js";
import { counted, moment, money, words } from "./wording.js";

const DAY = 86400;
const SPANS = {
  1: "second",
  10: "10 seconds",
  60: "minute",
  300: "5 minutes",
  900: "15 minutes",
  3600: "hour",
  21600: "6 hours",
  86400: "day",
  604800: "week",
};
const ROUNDS_SHOWN = 12;

/** A top for the axis whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

/** The values can be unfolded as a list, since a finger cannot hover. */
function columns(name, bars, { format, least, ends, cap }) {
  const top = ceiling(Math.max(least, cap ?? 0, ...bars.map((bar) => bar.value)));
  const column = ({ value, label, tone = "busy" }) =>
    h(
      ".column",
      { title: label, role: "img", "aria-label": label },
      h(`.bar.${tone}`, { share: value / top }),
    );
  const plot = h(
    ".plot",
    h(
      ".axis",
      [top, top / 2, 0].map((value) => h("span", format(value))),
    ),
    h(
      ".columns",
      bars.map(column),
      cap && h(".cap", { share: cap / top }, h("span", `cap ${format(cap)}`)),
    ),
    h(
      ".ends",
      [...new Set(ends)].map((end) => h("span", end)),
    ),
  );
  const labels = bars.filter((bar) => bar.value).map((bar) => bar.label);
  const values = () => h(".small.muted", list(labels));
  return [plot, labels.length > 0 && fold(`values ${name}`, "Values", values)];
}

/** As much of a date and time as tells one bar from the next. */
function timeStyle(secondsPerBar) {
  const day = { month: "short", day: "numeric" };
  const clock = { hour: "2-digit", minute: "2-digit" };
  if (secondsPerBar >= DAY) return day;
  if (secondsPerBar >= 3600) return { ...day, ...clock };
  return secondsPerBar >= 60 ? clock : { ...clock, second: "2-digit" };
}

export function costPlot(cost) {
  if (!cost) return card("Cost over time", null, nothing("Nothing has been spent."));
  const { from, seconds, usd, cap_usd } = cost;
  const at = (index) => moment(from + index * seconds, timeStyle(seconds));
  const bars = usd.map((value, index) => ({ value, label: `${at(index)}: ${money(value)}` }));
  const options = { format: money, least: 0.02, ends: [at(0), at(usd.length - 1)], cap: cap_usd };
  const span = SPANS[seconds] ?? counted(Math.round(seconds / DAY), "day");
  return card("Cost over time", `per ${span}`, columns("cost", bars, options));
}

const mostFailing = (rounds) => Math.max(1, ...rounds.map((round) => round.failing ?? 0));

/** A red round with no failing test, such as one that weakened the tests, shows a cross. */
export function failingBars(rounds, top = mostFailing(rounds)) {
  const bar = ({ round, failing, green }) => {
    const label = `Round ${round}: ${green ? "green" : "red"}${failing ? `, ${failing} failing` : ""}`;
    return h(
      `.tick.${checkTone(green)}`,
      { title: label, role: "img", "aria-label": label },
      h("span", green ? "✓" : failing || "✕"),
      h(".bar", { share: green ? 0 : (failing ?? 0) / top }),
    );
  };
  const earlier = rounds.length - ROUNDS_SHOWN;
  return h(
    ".ticks",
    earlier > 0 && h("span.muted", `+${earlier}`),
    rounds.slice(-ROUNDS_SHOWN).map(bar),
  );
}

function failingPlot(missions) {
  const top = mostFailing(missions.flatMap((mission) => mission.rounds));
  const rows = missions.map(({ id, title, rounds }) =>
    h(".series", h("span", missionLink(id), " ", title), failingBars(rounds, top)),
  );
  const content = rows.length ? rows : nothing("No round has been checked.");
  return card("Failing tests by round", rows.length > 1 && "the latest missions", content);
}

function lensPlot(lenses) {
  const top = Math.max(...lenses.map((lens) => lens.uses));
  const row = ({ name, uses, defects, cost_usd }) =>
    h(
      ".meter",
      h(
        ".spread",
        h("span", words(name)),
        h("span.muted", `${defects} of ${uses} · ${money(cost_usd)}`),
      ),
      h(
        ".track.bare",
        h(".fill.quiet", { share: uses / top }),
        h(".fill.good", { share: defects / top }),
      ),
    );
  const content = lenses.length ? lenses.map(row) : nothing("No second opinion has been measured.");
  return card("Effectiveness by lens", lenses.length > 0 && "defects found per use", content);
}

function frictionPlot({ trend, missions }) {
  if (!missions.length) return card("Friction", null, nothing("No mission has ended."));
  const bars = missions.map(({ id, keys }) => ({
    value: keys.length,
    tone: "warn",
    label: `${id}: ${keys.join(", ") || "none"}`,
  }));
  const options = { format: String, least: 2, ends: [missions[0].id, missions.at(-1).id] };
  return card("Friction", `per mission: ${trend}`, columns("friction", bars, options));
}

export function plots({ failing, lenses, friction }) {
  return h(".plots", frictionPlot(friction), lensPlot(lenses), failingPlot(failing));
}
