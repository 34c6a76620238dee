// The first screen, and the list of all missions.

import { h } from "./dom.js";
import { opener } from "./forms.js";
import { missionRow } from "./missions.js";
import { needsYou, outcomes, some, summary } from "./morning.js";
import * as parts from "./parts.js";
import { costPlot, plots } from "./plots.js";
import { href, isCurrent, isLive, isRunning, store } from "./store.js";
import { duration, money, words } from "./wording.js";

const { badge, card, meter, missionLink, nothing, prose } = parts;
const LONG_PURPOSE = 160;

export function overviewPage(data) {
  const { workers, queue, queued, ended, morning, requests, now } = data;
  const rows = (missions) => missions.map((mission) => missionRow(mission, now));
  const all = (text) => h("a", { href: href("missions") }, text);
  const isNew = !workers.length && !queued && !ended.length;
  const trends = !isNew && store.trends?.at === store.page.at && store.trends.data;
  const cards = workers.map((each) => worker(each, now));
  const atWork = card(
    "At work",
    null,
    cards.length ? h(".workers", cards) : nothing(idleness(data)),
  );
  const course = cards.length ? [atWork, outcomes(data)] : [outcomes(data), atWork];
  const toCome =
    queued > 0 && card("Queue", queued > queue.length && all(`all ${queued}`), rows(queue));
  const told = [
    ...morning.waiting.map((each) => each.mission),
    ...morning.delivered,
    ...morning.stopped,
  ];
  const isTold = ({ id }) =>
    told.some((row) => row.id === id) || requests.some((r) => r.mission === id);
  const earlier = ended.filter((mission) => !isTold(mission));
  return [
    heading(data),
    parts.split(
      [needsYou(data), isNew ? welcome(data) : course, toCome],
      [spending(data.spending), actors(data), trends && costPlot(trends.cost), latest(data)],
      [
        earlier.length > 0 && card("Ended earlier", all("all missions"), rows(earlier)),
        improvements(data),
        trends && plots(trends),
      ],
    ),
  ];
}

function improvements({ improvements, now }) {
  const rows = some("all improvements", improvements, (each) => missionRow(each, now));
  return improvements.length > 0 && card("Changes to how the fleet works", null, rows);
}

function heading({ purpose, morning }) {
  const title = h(purpose.length > LONG_PURPOSE ? "h1.long" : "h1", purpose || store.pulse.name);
  return h(".heading", h("p.eyebrow", purpose ? "Purpose" : "Workspace"), title, summary(morning));
}

function welcome({ purpose }) {
  const way = (command, what) => h("p.way", h("code", command), h("span.muted", what));
  return card(
    "No missions yet",
    null,
    way('automata run --goal "…"', "takes one goal to passing tests, in your own tree."),
    !purpose && way("automata configure", "sets a purpose, from which missions are drawn."),
    way("automata start", "works through the queue, and keeps going."),
  );
}

function idleness({ paused, idle }) {
  if (paused) return "The fleet is paused.";
  if (isCurrent() && !isRunning()) return "Automata is not running.";
  return idle ? `The planner has nothing worth doing: ${idle}` : "Nobody is working.";
}

function worker(mission, now) {
  const { check, doing, since, round } = mission;
  return h(
    "article.worker",
    { "data-key": mission.id },
    h(
      ".spread",
      h(
        "span",
        missionLink(mission.id),
        round > 0 && h("span.muted", ` round ${round} of ${mission.max_loops}`),
      ),
      badge(mission.state),
    ),
    h("a.title", { href: href(`missions/${mission.id}`) }, prose(mission.title)),
    mission.state === "interrupted"
      ? h("p.muted", isLive() ? "It goes on when Automata is started again." : "The log ends during its work.")
      : h(
          ".spread",
          h(mission.is_command ? "code.doing" : "span", { title: doing }, doing),
          since && h("time.muted", duration(now - since)),
        ),
    check &&
      h(
        `p.last.${parts.checkTone(check.green, check.awaits_ruling)}`,
        { title: check.text },
        `Last check: ${check.text}`,
      ),
    parts.budgetMeter(mission),
  );
}

function spending({ today_usd, daily_cap_usd: cap, by_role, subscription, windows }) {
  const today = cap === null ? money(today_usd) : `${money(today_usd)} of ${money(cap)}`;
  const roles = Object.entries(by_role).sort(([, a], [, b]) => b - a);
  return card(
    "Spending",
    [
      subscription && "subscription, at API prices ",
      isLive() && opener("button.plain", "budget", "Change cap…"),
    ],
    meter("Today", today, cap === null ? null : today_usd / cap),
    Object.entries(windows).map(([name, { utilization }]) =>
      meter(`${words(name)} window`, `${Math.round(utilization * 100)}% used`, utilization),
    ),
    roles.length > 0 &&
      h(
        "p.small.muted",
        `In all: ${roles.map(([role, usd]) => `${role} ${money(usd)}`).join(", ")}`,
      ),
  );
}

function actors({ failures, chat, now }) {
  const beats = Object.entries(store.pulse.actors ?? {});
  const silent = beats.filter(([, beating]) => !beating).length;
  const several = new Set(beats.map(([title]) => title.split("@")[1]).filter(Boolean)).size > 1;
  const absent = isRunning() ? ["bad", "silent"] : ["quiet", "stopped"];
  const actor = ([title, beating]) => {
    const [level, state] = beating ? ["good", "running"] : absent;
    const name = several ? title : title.split("@")[0];
    return h(
      "li",
      { "aria-label": `${name}: ${state}` },
      h(`span.dot.${level}`),
      name,
      level === "bad" && h("span.bad", "silent"),
    );
  };
  const known = isCurrent();
  const health = silent ? `${silent} silent` : "all running";
  return card(
    "Actors",
    known && (isRunning() ? health : "not running"),
    known ? h("ul.actors", beats.map(actor)) : nothing("Heartbeats are known only while live."),
    chat.map((text) => h("p.small", prose(text))),
    failures.map(({ text, time }) => h("p.small.bad", text, " ", parts.when(time, now))),
  );
}

function latest({ latest, now }) {
  const line = ({ seq, time, mission, text }) =>
    h(
      "li.spread",
      { "data-key": seq },
      h("span.clamp", { title: text }, mission && [missionLink(mission), " "], prose(text)),
      parts.when(time, now),
    );
  return latest.length > 0 && card("Latest", null, h("ul.feed", latest.map(line)));
}
