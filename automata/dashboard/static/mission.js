// One mission's page: the verdict and the whole change, beside what was asked for.

import { change } from "./change.js";
import { decisions, steering } from "./decisions.js";
import { h } from "./dom.js";
import * as parts from "./parts.js";
import { failingBars } from "./plots.js";
import { needsCard } from "./requests.js";
import { isLive, place } from "./store.js";
import { timeline } from "./timeline.js";
import { verdict } from "./verdict.js";
import { cost, counted, moment } from "./wording.js";

const { badge, card, list, missionLink, nothing, said } = parts;

export function missionPage(data) {
  const { mission, chapters, requests, now } = data;
  if (!mission) {
    const text =
      place().at === null
        ? "There is no such mission."
        : "At this point in the log, it has not been queued.";
    return card(place().path.split("/")[1], null, nothing(text));
  }
  const isSteerable = isLive() && data.can.includes("steer") && !data.can.includes("retry");
  return [
    h(
      ".masthead",
      h(
        ".heading",
        h("p.eyebrow", mission.id, badge(mission.state)),
        h("h1", parts.prose(mission.title)),
        h("p.facts", facts(data)),
      ),
      isLive() && decisions(data),
    ),
    aftermath(data),
    parts.split(
      [requests.length > 0 && needsCard(requests, now), verdict(data), wholeChange(data)],
      [isSteerable && steering(mission), goal(mission), spec(data), progress(data)],
      timeline(chapters, mission),
    ),
  ];
}

function wholeChange({ mission, trees, delivery, changed }) {
  if (!trees) return null;
  const aside =
    mission.outcome === "passed"
      ? delivery && `as delivered in ${delivery.commit.slice(0, 8)}`
      : "so far, and not delivered";
  const links = mission.parts.map((id) => [" ", missionLink(id)]);
  return card(
    "The whole change",
    aside,
    links.length > 0 && h("p.muted", "This is what it added to the work of its parts:", links),
    change(trees, { logged: changed }),
  );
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
  return card(
    "Goal",
    null,
    h(".scrolls", said(goal)),
    criteria.length > 0 && list(criteria),
    check,
  );
}

const spec = (data) =>
  data.spec && card("Spec", "by the agent", h(".scrolls", parts.written(data.spec)));

function facts({ mission, denials, queued_at, delivery, follows, followers }) {
  const { rounds, source, depends_on } = mission;
  const day = moment(queued_at, { dateStyle: "medium" });
  const links = (label, ids) => ids.length > 0 && [label, ids.map((id) => [" ", missionLink(id)])];
  return [
    counted(rounds, "round"),
    cost(mission),
    `${source === "owner" ? "asked by you" : `proposed by the ${source}`} on ${day}`,
    denials > 0 && `${counted(denials, "call")} denied`,
    mission.issue && outside(mission.issue.url, `issue #${mission.issue.number}`),
    links(
      "after",
      depends_on.filter((id) => !mission.parts.includes(id)),
    ),
    links("part of", mission.part_of ? [mission.part_of] : []),
    links("split into", mission.parts),
    links("follows", follows ? [follows] : []),
    links("followed by", followers),
    ...(delivery ? destination(delivery) : []),
  ].map((fact) => fact && h("span", fact));
}

/** A link to another site. An address of any other kind, as from an imported log, is not one. */
const outside = (href, label) =>
  /^https?:\/\//.test(href) ? h("a", { href, target: "_blank", rel: "noreferrer" }, label) : label;

function destination({ branch, commit, base, link, pull }) {
  const where = base ? `on the branch ${branch}, from ${base},` : `landed on ${branch}`;
  const opened = pull?.number && `pull request #${pull.number}, ${pull.state}`;
  const coming = pull
    ? "its pull request is not open yet"
    : link && outside(link, "open a pull request");
  return [`${where} as ${commit.slice(0, 8)}`, opened ? outside(link, opened) : coming];
}

/** What has happened to its work since it ended. */
function aftermath({ mission, delivery }) {
  const { state, reason, trouble } = delivery?.pull ?? {};
  return [
    mission.undone,
    state === "closed" && `Its pull request was closed without a merge. ${reason ?? ""}`,
    trouble,
    delivery?.feedback > 0 &&
      "Changes were asked for. It is reopened when the fleet takes them up.",
  ].map((text) => text && h("p.banner.quiet", parts.prose(text)));
}
