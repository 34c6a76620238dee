// The top of every page: where you are, the fleet's condition, and what holds it.

import { h } from "./dom.js";
import { decider, dialog, field, input, opener, textarea } from "./forms.js";
import { notify } from "./notice.js";
import { prose } from "./parts.js";
import { act } from "./server.js";
import { href, isCurrent, isLive, isRunning, place, store } from "./store.js";
import { money } from "./wording.js";

const NAMED = 10;

export function header({ paused, needs, condition }) {
  const tab = (to, label, count) =>
    h(
      "a",
      { href: href(to), "aria-current": place().path.split("/")[0] === to && "page" },
      label,
      count > 0 && h("span.count", count),
    );
  const onclick = async () => {
    if (!(await act("pause", { do: paused ? "resume" : "pause" }, { repeatable: true })))
      notify({ message: store.errors.get("pause") });
  };
  const disabled = !isCurrent() || store.busy.has("pause");
  return h(
    "header.top",
    h(
      "a.brand",
      { href: href("") },
      h("img", { src: "/static/icon.svg", alt: "" }),
      "Automata",
      h("span.muted", store.pulse.name),
    ),
    h("nav", tab("", "Overview", needs), tab("missions", "Missions")),
    status(condition),
    isLive() &&
      h(
        ".controls",
        decider("button", { disabled, onclick }, paused ? "Resume" : "Pause"),
        opener("button.primary", "add", "Add mission"),
      ),
  );
}

function status({ level, label }) {
  const say = (tone, text) => h("span.status", { role: "status" }, h(`span.dot.${tone}`), text);
  if (store.lost) return say("bad", "Disconnected");
  if (place().at !== null) return say("warn", "In the past");
  const isWhole = Object.values(store.pulse.actors ?? {}).every(Boolean);
  return level === "good" && isRunning() && !isWhole
    ? say("warn", "Running in part")
    : say(level, label);
}

/** `page` is null before the first has come. */
export function banners(page) {
  const trouble = store.lost || store.failure;
  if (trouble) return h("p.banner.bad", { role: "alert" }, prose(trouble));
  return page?.data.condition.notes.map(([kind, text]) =>
    h(
      `.banner.${kind === "request" ? "bad" : "warn"}`,
      { "data-key": kind },
      h("p", prose(text)),
      kind === "stopped" && starter(page.data),
      kind === "daily_cap" && isLive() && opener("button", "budget", "Raise the cap…"),
      kind === "request" && page.path !== "" && h("a", { href: href("") }, "Answer"),
    ),
  );
}

export const starter = ({ condition }) =>
  isCurrent() && condition.startable.length > 0 && opener("button.primary", "start", "Start…");

function startDialog({ condition: { startable }, paused }) {
  const more = startable.length - NAMED;
  const names = startable.slice(0, NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
  const text =
    `\`automata start --drain\` takes up ${names || "the queue"}, within the caps. It plans ` +
    "nothing, and stops when no mission can go on. It has the login and the environment of " +
    "`automata ui`, and goes on if you close that.";
  const toAction = () => ({ do: "start" });
  return dialog(
    { id: "start", title: "Work through the queue?", toAction, submit: "Start" },
    h("p", prose(text)),
    paused && h("p.warn", "The fleet stays paused until you resume it."),
  );
}

export function fleetDialogs(data) {
  const { daily_cap_usd: cap } = data;
  const own = { placeholder: "The workspace's own" };
  return [
    startDialog(data),
    dialog(
      {
        id: "add",
        title: "Add a mission",
        toAction: (given) => ({ do: "add", ...given }),
        submit: "Queue it",
      },
      field(
        "Goal",
        textarea("goal", {
          required: true,
          placeholder: "What should be true when the work is done",
        }),
      ),
      field(
        "Success criteria",
        textarea("criteria", { rows: 2, placeholder: "One a line, if you like" }),
      ),
      field("Check command", input("test", { ...own, spellcheck: "false" })),
      h(
        ".inline",
        field("Cap in dollars", input("budget_usd", { ...own, inputmode: "decimal" })),
        field("Most rounds", input("max_loops", { ...own, inputmode: "numeric" })),
      ),
    ),
    dialog(
      {
        id: "budget",
        title: "Change the day's cap",
        toAction: ({ usd }) => ({ do: "budget", usd }),
        submit: "Set the cap",
      },
      h("p.muted", cap === null ? "The fleet has none now." : `It is ${money(cap)} now.`),
      field(
        "Cap for the day",
        input("usd", { required: true, inputmode: "decimal", placeholder: "Dollars, or none" }),
      ),
    ),
  ];
}
