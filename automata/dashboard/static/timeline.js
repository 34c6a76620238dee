// A mission's timeline: each turn with its tool calls, its diff and the check after it.

import { change } from "./change.js";
import { h } from "./dom.js";
import { badge, card, checkTone, fold, nothing, prose, said, tone } from "./parts.js";
import { fetched } from "./server.js";
import { href, place } from "./store.js";
import { capitalized, counted, duration, moment, money, words } from "./wording.js";

const CHECKS = {
  baseline: "Before any work",
  plan: "The plan's check",
  quick: "Quick check",
  full: "Check",
  hindsight: "The new tests, on the earlier code",
};
const FAILING_SHOWN = 5;

export function timeline(chapters, mission) {
  const atWork = tone(mission.state) === "busy";
  const told = chapters.map((each) => chapter(each, atWork && each === chapters.at(-1)));
  const content = told.length ? h("ol.timeline", told) : nothing("It has not started.");
  return card("Timeline", null, content);
}

function chapter(data, underWay) {
  const { seq, title, began, ended, cost_usd, calls, entries, green, before, after, touched } =
    data;
  const level = underWay ? "busy" : checkTone(green, data.awaits_ruling);
  const failed = calls.filter((call) => call.error).length;
  const hasChanged = before && after && Object.keys(touched).length > 0;
  const figures = [
    underWay ? "under way" : duration(ended - began),
    cost_usd > 0 && money(cost_usd),
  ];
  const back = {
    href: href(place().path, seq),
    title: `Go back to event ${seq}, ${moment(began)}`,
  };
  return h(
    "li.chapter",
    { "data-key": seq },
    h(`span.dot.${level}`),
    h(
      ".spread",
      h("h3", title),
      h(
        "span.muted.small",
        figures.filter(Boolean).join(" · "),
        " · ",
        h("a.muted", back, moment(began, { timeStyle: "short" })),
      ),
    ),
    calls.length > 0 &&
      fold(
        `calls ${seq}`,
        [counted(calls.length, "tool call"), failed > 0 && `, ${failed} failed`],
        () =>
          h(
            "ol.calls",
            calls.map((each) => call(each, underWay)),
          ),
        underWay,
      ),
    hasChanged &&
      fold(`diff ${seq}`, "What it changed", () => change([before, after], { logged: touched })),
    entries.map(entry),
  );
}

function call({ seq, tool, target, done, error }, underWay) {
  return h(
    "li",
    { "data-key": seq },
    h(`span.tool.${error ? "bad" : ""}`, tool),
    h(
      "span",
      h("code", target),
      underWay && !done && h("span.busy", " running…"),
      error && h("span.failure.bad", error),
    ),
  );
}

function entry(data) {
  const box = (selector, label, ...content) =>
    h(`.entry${selector}`, { "data-key": data.seq }, h("strong", label), content);
  switch (data.kind) {
    case "check":
      return check(data);
    case "report":
      return box(".report", "The agent says", h(".scrolls", said(data.text)));
    case "denial":
      return box(
        ".callout.denial",
        "Denied by the guard ",
        h("code", data.call),
        h("p.muted", prose(data.text)),
      );
    case "directions":
      return data.directions.map(({ lens, fact, direction }) =>
        box(
          ".callout.direction",
          `Direction: ${words(lens)}`,
          h("p.said", direction),
          h("p.muted", `Prompted by the fact: ${fact}`),
        ),
      );
    case "ending":
      return h(
        ".entry",
        { "data-key": data.seq },
        badge(data.outcome),
        " ",
        h("span.muted", prose(data.text)),
      );
    default:
      return h("p.entry.said.muted", { "data-key": data.seq }, prose(capitalized(data.text)));
  }
}

function checkTitle(kind, green) {
  if (green === null) return CHECKS[kind];
  if (kind === "plan") return `${CHECKS.plan} ${green ? "accepted" : "refused"} it`;
  return `${CHECKS[kind]} ${green ? "green" : "red"}`;
}

function check(data) {
  const { seq, check, green, counts, exit_code, failing, problems, has_output } = data;
  const result = counts || (exit_code === null ? "it did not finish" : `exit ${exit_code}`);
  const scope = data.selected && "; only selected tests were run";
  const [level, title] = data.awaits_ruling
    ? ["warn", "Check green, but for changes to the tests"]
    : [green === null ? "" : checkTone(green), checkTitle(check, green)];
  const output = () => {
    const { data, note: trouble } = fetched(`output/${seq}`);
    const { text, note } = data ?? { note: trouble };
    return [
      note && nothing(note),
      text
        ? h("pre.output", { tabindex: 0 }, text.replace(/^\n+/, ""))
        : !note && nothing("It printed nothing."),
    ];
  };
  return h(
    ".entry",
    { "data-key": seq },
    h("p", h(`strong.${level}`, title), " ", h("span.muted", result, scope)),
    problems.map((problem) => h("p.callout.problem", prose(problem))),
    data.undecided.map((change) => h("p.callout.undecided", prose(change))),
    green === false &&
      failing.length > 0 &&
      h(
        "ul.failing",
        failing.slice(0, FAILING_SHOWN).map((name) => h("li", h("code", name))),
        failing.length > FAILING_SHOWN && h("li.muted", "and more: see the output"),
      ),
    has_output && fold(`output ${seq}`, "Test output", output),
  );
}
