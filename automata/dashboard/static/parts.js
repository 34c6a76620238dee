// Pieces that several pages share.

import { h } from "./dom.js";
import { act, href, isCurrent, store } from "./store.js";
import { ago, cost, counted, moment, money, number, words } from "./wording.js";

const NEARLY_SPENT = 0.8;
const TONES = {
  good: ["passed"],
  bad: ["failed", "stagnated", "exhausted", "over_budget"],
  warn: ["blocked", "waiting", "interrupted"],
  quiet: ["queued", "cancelled", "cancelling"],
};
const ASKS = {
  question: "A question",
  environment: "The environment needs fixing",
  test_change: "A change to the tests",
  tolerate: "Tests that fail already",
  call: "A guarded call",
  account: "Trouble with the account",
  overage: "Paid overage",
  landing: "It cannot land",
  budget: "More budget",
  failures: "Several failures in a row",
  improvement: "An improvement",
  unheard: "Your message has not been heard",
};

export const tone = (state) => Object.keys(TONES).find((t) => TONES[t].includes(state)) ?? "busy";
/** Of a check. `green` is null for one that passes no judgement. */
export function checkTone(green) {
  if (green === null) return "quiet";
  return green ? "good" : "bad";
}

export const when = (time, now) => h("time.muted", { title: moment(time) }, ago(time, now));
export const badge = (state) => h(`span.badge.${tone(state)}`, words(state));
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
  const cap = mission.budget_usd;
  const figure = cap === null ? `${cost(mission)}, no cap` : `${cost(mission)} of ${money(cap)}`;
  const { tokens, budget_tokens: most } = mission;
  return [
    meter("Spent", figure, cap === null ? null : mission.cost_usd / cap),
    most && meter("Tokens", `${number(tokens)} of ${number(most)}`, tokens / most),
  ];
}

/** `content` is called only while it is open, so that a long mission stays quick. */
export function fold(key, summary, content, openAtFirst = false) {
  const open = store.toggled.get(key) ?? openAtFirst;
  const onclick = (event) => {
    event.preventDefault();
    store.toggled.set(key, !open);
    store.draw();
  };
  return h(
    "details",
    { "data-key": key, open },
    h("summary", { onclick }, summary),
    open && content(),
  );
}

/** `toAction` gets the fields and the pressed button's value. A refusal keeps what was typed. */
export function form(key, toAction, ...content) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    const action = toAction(Object.fromEntries(new FormData(element)), event.submitter?.value);
    if (!(await act(key, action))) return;
    element.reset();
    element.closest("dialog")?.close();
  };
  const error = store.errors.get(key);
  return h(
    "form",
    { "data-key": key, onsubmit },
    h("fieldset", { disabled: !isCurrent() || store.busy.has(key) }, content),
    error && h("p.error", { role: "alert" }, prose(error)),
  );
}

export function dialog(id, title, content) {
  return h("dialog", { id, "data-key": id, "aria-label": title }, h("h2", title), content);
}

export function opener(selector, id, label) {
  const onclick = () => document.getElementById(id).showModal();
  return h(selector, { type: "button", disabled: !isCurrent(), onclick }, label);
}

export const closer = (label) =>
  h(
    "button",
    { type: "button", onclick: (event) => event.target.closest("dialog").close() },
    label,
  );

export function requestsCard(requests, now) {
  const element = card(
    "Needs you",
    null,
    requests.map((each) => request(each, now)),
  );
  element.classList.add("urgent");
  return element;
}

function request({ id, kind, text, time, mission, title, yes_or_no }, now) {
  const toAction = (fields, choice) => ({
    do: "answer",
    request: id,
    text: fields.text,
    approved: choice ? choice === "yes" : null,
  });
  const field = h("input", {
    name: "text",
    autocomplete: "off",
    "aria-label": `Your answer to ${id}`,
    placeholder: yes_or_no ? "A reason, if you like" : "Your answer",
  });
  // Enter presses the first button, which only sends the words: a decision is never a slip.
  const buttons = yes_or_no
    ? [
        h("button", { hidden: true }),
        h("button.primary", { value: "yes" }, "Yes"),
        h("button", { value: "no" }, "No"),
      ]
    : [
        h("button.primary", "Answer"),
        kind !== "question" && h("button", { value: "yes" }, "Carry on"),
      ];
  return h(
    "article.item",
    { "data-key": id },
    h(
      ".spread",
      h(
        "span",
        h("strong", ASKS[kind] ?? words(kind)),
        mission && [" from ", missionLink(mission), " ", h("span.muted", title)],
      ),
      when(time, now),
    ),
    h("p.said", text),
    form(id, toAction, h(".inline", field, buttons)),
  );
}

export function missionRow(mission, now) {
  const figures = mission.rounds || mission.cost_usd;
  return h(
    "a.row",
    { href: href(`missions/${mission.id}`), "data-key": mission.id },
    h("span.id", mission.id),
    h(
      "span.what",
      h("span.title", mission.title),
      mission.reason && h("span.why", prose(mission.reason)),
    ),
    h("span.figures", figures ? `${counted(mission.rounds, "round")} · ${cost(mission)}` : ""),
    when(mission.time, now),
    badge(mission.state),
  );
}
