// One mission: its verdict, its timeline, and what the owner can do about it.

import { h } from "./dom.js";
import * as parts from "./parts.js";
import { failingBars } from "./plots.js";
import { href, isLive, place, storedText } from "./store.js";

const { badge, card, counted, duration, fold, form, list, money, nothing, prose, words } = parts;
const CHECKS = {
  baseline: "Before any work",
  plan: "The plan's check",
  quick: "Quick check",
  full: "Check",
  hindsight: "The new tests, on the earlier code",
};
const HOW = { A: "added", M: "changed", D: "deleted" };

export function missionPage(data) {
  const { mission, chapters, requests, now } = data;
  if (!mission) {
    const text =
      place().at === null
        ? "There is no such mission."
        : "At this point in the log, it has not been queued.";
    return card(place().path.split("/")[1], null, nothing(text));
  }
  const open = !data.final && isLive();
  const told = chapters.map((each, index) => chapter(each, index === chapters.length - 1, mission));
  return [
    h(
      ".heading",
      h("p.eyebrow", mission.id, badge(mission.state)),
      h("h1", mission.title),
      h("p.facts", facts(data)),
    ),
    parts.split(
      [requests.length > 0 && parts.requestsCard(requests, now), verdict(data)],
      [open && controls(mission), progress(data), goal(mission)],
      card("Timeline", null, told.length ? h("ol.timeline", told) : nothing("It has not started.")),
    ),
  ];
}

function progress({ mission, failing }) {
  const { rounds, max_loops } = mission;
  return card(
    "Progress",
    null,
    parts.budgetMeter(mission),
    parts.meter("Rounds", `${rounds} of ${max_loops}`, rounds / max_loops),
    failing.length > 0 &&
      h(".meter.tall", h("span.muted", "Failing tests by round"), failingBars(failing)),
  );
}

function goal({ goal, criteria, test }) {
  const check = test && [h("h3", "Check"), h("code", test)];
  return card("Goal", null, h("p.said", goal), criteria.length > 0 && list(criteria), check);
}

function facts({ mission, denials, queued_at }) {
  const { rounds, source, depends_on, commit, branch, reverted } = mission;
  const day = parts.moment(queued_at, { dateStyle: "medium" });
  return [
    counted(rounds, "round"),
    parts.cost(mission),
    `${source === "owner" ? "asked by you" : `proposed by the ${source}`} on ${day}`,
    denials > 0 && `${counted(denials, "call")} denied`,
    depends_on.length > 0 && ["after ", depends_on.map((id) => [parts.missionLink(id), " "])],
    commit && `landed on ${branch} as ${commit.slice(0, 8)}${reverted ? ", then reverted" : ""}`,
  ].map((fact) => fact && h("span", fact));
}

function verdict({ mission, ending, requests }) {
  const { outcome, evidence, gaps, reason, onwards } = mission;
  if (mission.state === "interrupted")
    return card("Why it stopped", null, h("p", "Automata was stopped. ", prose(onwards)));
  if (!outcome) return reason && card("Why it waits", null, h("p", prose(reason)));
  if (outcome === "blocked" && requests.length) return null;
  const column = (title, level, items) =>
    items.length > 0 && h(`.findings.${level}`, h("h3", title), list(items));
  if (outcome !== "passed") {
    const advice = onwards && h("p.muted", prose(onwards));
    return card(
      "Why it stopped",
      null,
      h("p.said.reason", ending),
      evidence.length > 0 && list(evidence),
      advice,
    );
  }
  return card(
    "Why it passed",
    null,
    h(
      ".verdict",
      column("Evidence", "evidence", evidence),
      column("Gaps: what was not shown", "gaps", gaps),
    ),
  );
}

function controls({ id }) {
  const label = "Tell the agent something";
  const cancel = form(
    `cancel ${id}`,
    () => ({ do: "cancel", mission: id }),
    h("p", "This cannot be undone. Its work stays where it is, and nothing of it lands."),
    h(".buttons", parts.closer("Keep it"), h("button.danger", `Cancel ${id}`)),
  );
  return card(
    "Steer",
    null,
    form(
      `steer ${id}`,
      ({ text }) => ({ do: "steer", mission: id, text }),
      h("textarea", {
        name: "text",
        rows: 2,
        required: true,
        placeholder: label,
        "aria-label": label,
      }),
      h(
        ".spread",
        h("button.primary", "Send"),
        parts.opener("button.plain", "cancel", "Cancel mission…"),
      ),
    ),
    parts.dialog("cancel", `Cancel ${id} for good?`, cancel),
  );
}

function chapter(data, isLast, mission) {
  const { seq, title, began, ended, cost_usd, calls, entries, green, started, checked, touched } =
    data;
  const underWay = isLast && parts.tone(mission.state) === "busy";
  const level = underWay ? "busy" : green === null ? "quiet" : green ? "good" : "bad";
  const failed = calls.filter((call) => call.error).length;
  const changed = Object.keys(touched).length;
  const figures = [
    underWay ? "under way" : duration(ended - began),
    cost_usd > 0 && money(cost_usd),
  ];
  const back = {
    href: href(place().path, seq),
    title: `Go back to event ${seq}, ${parts.moment(began)}`,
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
        h("a.muted", back, parts.moment(began, { timeStyle: "short" })),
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
    changed > 0 &&
      started > 0 &&
      fold(`diff ${seq}`, `Diff: ${counted(changed, "file")}`, () =>
        diff(`diff/${started}/${checked}`, touched),
      ),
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
      return box(".report", "The agent says", h("p.said", data.text));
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
        h("span.muted", data.text),
      );
    default:
      return h(
        "p.entry.said.muted",
        { "data-key": data.seq },
        prose(data.text[0].toUpperCase() + data.text.slice(1)),
      );
  }
}

function check({ seq, check, green, counts, exit_code, failing, problems, has_output }) {
  const verdict =
    green === null
      ? ""
      : check === "plan"
        ? green
          ? " accepted it"
          : " refused it"
        : green
          ? " green"
          : " red";
  const result = counts || (exit_code === null ? "it did not finish" : `exit ${exit_code}`);
  const level = green === null ? "" : green ? "good" : "bad";
  const output = () => {
    const { text, note } = storedText(`output/${seq}`);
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
    h("p", h(`strong.${level}`, CHECKS[check], verdict), " ", h("span.muted", result)),
    problems.map((problem) => h("p.callout.problem", prose(problem))),
    green === false &&
      failing.length > 0 &&
      h(
        "ul.failing",
        failing.slice(0, 5).map((name) => h("li", h("code", name))),
        failing.length > 5 && h("li.muted", "and more: see the output"),
      ),
    has_output && fold(`output ${seq}`, "Test output", output),
  );
}

function diff(path, touched) {
  const { text, note } = storedText(path);
  const files = text
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((patch) => {
      const [header, ...lines] = patch.trimEnd().split("\n");
      const hunks = lines.findIndex((line) => line.startsWith("@@"));
      const kind = (line) => ({ "+": "added", "-": "removed", "@": "hunk" })[line[0]] ?? "";
      const [, before, after] = /^diff --git "?a\/(.*?)"? "?b\/(.*?)"?$/.exec(header) ?? [
        null,
        header,
        header,
      ];
      return h(
        ".file",
        h("code.name", before === after ? after : `${before} → ${after}`),
        h(
          "pre.diff",
          { tabindex: 0 },
          lines.slice(Math.max(hunks, 0)).map((line) => h(`span.${kind(line)}`, line)),
        ),
      );
    });
  return [
    note && nothing(note),
    files.length
      ? files
      : list(Object.entries(touched).map(([name, how]) => `${HOW[how]} ${name}`)),
  ];
}
