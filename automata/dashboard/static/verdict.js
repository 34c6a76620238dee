// Why a mission passed, stopped or waits.

import { h } from "./dom.js";
import { card, causeTag, fold, list, prose, said } from "./parts.js";
import { isLive } from "./store.js";

const findings = (title, level, items) =>
  items.length > 0 && h(`.findings.${level}`, h("h3", title), list(items));

const doubtsOf = ({ doubts }) => findings("The agent's doubts, in its words", "gaps", doubts);
const summaryOf = ({ mission, summary }) =>
  summary && fold(`summary ${mission.id}`, "The agent's summary", () => said(summary));

export function verdict(data) {
  const { mission, requests } = data;
  const { outcome, reason } = mission;
  if (data.improvement?.target) return improvement(data.improvement);
  if (mission.state === "interrupted") {
    const text = `${isLive() ? "Automata was stopped" : "The log ends"} during its work.`;
    return card("Why it stopped", null, h("p", text));
  }
  if (!outcome) return reason && card("Why it waits", null, h("p.reason", prose(reason)));
  if (outcome === "blocked" && requests.length)
    return data.doubts.length > 0 && card("Before you answer", null, doubtsOf(data));
  return outcome === "passed" ? passed(data) : stopped(data);
}

function improvement({ target, reason, text, removed, added, verdict }) {
  const lines = (title, level, items) =>
    items.length > 0 && h(`.findings.${level}`, h("h3", title), h("pre.call", items.join("\n")));
  return card(
    "A change to how the fleet works",
    target === "claude_md" ? "CLAUDE.md" : target,
    said(reason),
    lines("Taken out", "gaps", removed),
    lines("Put in", "evidence", added),
    text && h("pre.call", text),
    verdict && h(".findings", h("h3", "What came of it"), said(verdict)),
  );
}

/** What a reviewer must not miss comes first. */
function passed(data) {
  return card(
    data.mission.undone ? "Why it had passed" : "Why it passed",
    null,
    findings("Changed behaviour and tests", "behaviour", data.behaviour),
    doubtsOf(data),
    h(
      ".verdict",
      findings("Evidence", "evidence", data.evidence),
      findings("Gaps: what was not shown", "gaps", data.gaps),
    ),
    summaryOf(data),
  );
}

function stopped(data) {
  const { mission, ending, evidence, can } = data;
  const { cause, reason, onwards } = mission;
  const isEnding = ending.replaceAll(/\s+/g, " ").startsWith(reason.replace(/…$/, ""));
  const lead = isEnding ? ending : reason; // The ending has what the list had to cut.
  return card(
    "Why it stopped",
    cause && causeTag(cause),
    h("p.said.reason", prose(lead)),
    h(".small.muted", list([ending, ...evidence].filter((line) => line !== lead))),
    doubtsOf(data),
    summaryOf(data),
    onwards && !can.includes("retry") && h("p.muted", prose(onwards)),
  );
}
