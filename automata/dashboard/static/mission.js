// One mission: its verdict, its progress, and what the owner can do about it.

import { h } from "./dom.js";
import * as parts from "./parts.js";
import { failingBars } from "./plots.js";
import { isLive, place } from "./store.js";
import { timeline } from "./timeline.js";
import { cost, counted, moment } from "./wording.js";

const { badge, card, form, list, nothing, prose } = parts;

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
      timeline(chapters, mission),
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

function facts({ mission, denials, queued_at, landed_on }) {
  const { rounds, source, depends_on, commit, reverted } = mission;
  const day = moment(queued_at, { dateStyle: "medium" });
  return [
    counted(rounds, "round"),
    cost(mission),
    `${source === "owner" ? "asked by you" : `proposed by the ${source}`} on ${day}`,
    denials > 0 && `${counted(denials, "call")} denied`,
    depends_on.length > 0 && ["after ", depends_on.map((id) => [parts.missionLink(id), " "])],
    commit && `landed on ${landed_on} as ${commit.slice(0, 8)}${reverted ? ", then reverted" : ""}`,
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
