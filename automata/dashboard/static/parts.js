// Pieces that several pages share.

import { h } from "./dom.js";
import { href, store, toggle } from "./store.js";
import { ago, causeName, cost, moment, money, number, words } from "./wording.js";

const NEARLY_SPENT = 0.8;
const TONES = {
  good: ["passed", "kept"],
  bad: ["failed", "stagnated", "exhausted", "over_budget"],
  warn: ["blocked", "waiting", "interrupted", "asking"],
  quiet: ["queued", "cancelled", "cancelling", "reverted", "rolled_back", "dropped"],
};

export const tone = (state) => Object.keys(TONES).find((t) => TONES[t].includes(state)) ?? "busy";
/** Of a check. `green` is null for one that passes no judgement. */
export function checkTone(green, awaitsRuling = false) {
  if (awaitsRuling) return "warn";
  if (green === null) return "quiet";
  return green ? "good" : "bad";
}

export const when = (time, now) => h("time.muted", { title: moment(time) }, ago(time, now));
export const badge = (state) => h(`span.badge.${tone(state)}`, words(state));
export const causeTag = (kind) => [h("span.cause", causeName(kind)), " "];
export const missionLink = (id) => h("a.id", { href: href(`missions/${id}`) }, id);
export const nothing = (...text) => h("p.nothing", text);
export const list = (items) =>
  h(
    "ul.list",
    items.map((item) => h("li", prose(item))),
  );

/** Automata's own messages put commands between backticks. */
export const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

/** Longer words, whose lines are kept. What is fenced by three backticks is a block of code. */
export const said = (text) =>
  text
    .split(/^```[^\n`]*\n([\s\S]*?)^```$/m)
    .map((part, index) => (index % 2 ? h("pre", part) : paragraphs(part)));

const paragraphs = (text) =>
  text.split(/((?:^- .*\n?)+)/m).map((part, index) => {
    if (index % 2) return list(part.trimEnd().slice(2).split("\n- "));
    return part.trim() && h("p.said", prose(part.trim()));
  });

/** A document of the agent's. Its headings are lines of their own. */
export const written = (text) =>
  text.split(/(^```[^\n`]*\n[\s\S]*?^```$|^#{1,4} +.+$)/m).map((part) => {
    const heading = /^#{1,4} +(.+)$/.exec(part)?.[1];
    return heading ? h("p.said", h("strong", prose(heading))) : said(part);
  });

export function card(title, aside, ...content) {
  const header = h("header", h("h2", title), aside && h("span.aside", aside));
  return h("section.card", { "data-key": title, "aria-label": title }, header, content);
}

/** On a narrow screen the side comes between the lead and the rest. */
export const split = (lead, side, rest) =>
  h(".split", h(".lead", lead), h(".side", side), h(".rest", rest));

/** `share` is null where there is no cap. */
export function meter(label, figure, share) {
  let level = "busy";
  if (share >= NEARLY_SPENT) level = "warn";
  if (share >= 1) level = "bad";
  return h(
    ".meter",
    h(".spread", h("span.muted", label), h("span.figure", figure)),
    share !== null && h(".track", h(`.fill.${level}`, { share })),
  );
}

export function budgetMeter(mission) {
  const { budget_usd: cap, usd_against_cap: usd } = mission;
  const spent = cost({ ...mission, cost_usd: usd });
  const figure = cap === null ? `${spent}, no cap` : `${spent} of ${money(cap)}`;
  const label = mission.shares_caps ? "Spent, by all parts" : "Spent";
  const { tokens, budget_tokens: most } = mission;
  return [
    meter(label, figure, cap === null ? null : usd / cap),
    most && meter("Tokens", `${number(tokens)} of ${number(most)}`, tokens / most),
  ];
}

/** `content` is called only while it is open, so that a long mission stays quick. */
export function fold(key, summary, content, openAtFirst = false) {
  const open = store.toggled.get(key) ?? openAtFirst;
  const onclick = (event) => {
    event.preventDefault();
    toggle(key, !open);
  };
  return h(
    "details",
    { "data-key": key, open },
    h("summary", { onclick }, summary),
    open && content(),
  );
}
