// What the owner can do about one mission. The server says which of these apply.

import { h } from "./dom.js";
import { dialog, field, form, input, opener, textarea } from "./forms.js";
import { card, missionLink } from "./parts.js";
import { cost, counted } from "./wording.js";

/** By name: its button, the button's label, and its dialog. */
const DECISIONS = {
  retry: ["button.primary", "Retry…", retry],
  revise: ["button.primary", "Ask for changes…", revise],
  repeat: ["button", "Queue it again…", repeat],
  revert: ["button", "Revert…", revert],
  undo_improvement: ["button", "Revert…", undoImprovement],
  rollback: ["button", "Roll back…", rollback],
  undo_rollback: ["button", "Undo the rollback…", undoRollback],
  cancel: ["button", "Cancel mission…", cancel],
};

/** `quiet` is for a list, where no one button is the main one. */
export function decisions(data, { quiet = false } = {}) {
  const { id: mission } = data.mission;
  const offer = (name) => {
    const [button, label, describe] = DECISIONS[name];
    const id = `${name}-${mission}`;
    const { action, content, ...about } = describe(data);
    const toAction = (given) => ({ ...action, mission, ...given });
    return [
      opener(quiet ? "button" : button, id, label),
      dialog({ id, toAction, ...about }, content),
    ];
  };
  return h(".decisions", data.can.filter((name) => name in DECISIONS).map(offer));
}

function retry({ mission, retry: terms }) {
  const { id, rounds, test } = mission;
  const limit = (label, name, inputmode) =>
    field(label, input(name, { value: terms[name], placeholder: "None", inputmode }));
  return {
    title: `Retry ${id}`,
    submit: "Retry",
    action: { do: "retry" },
    content: [
      h("p.muted", `It keeps its work, its ${counted(rounds, "round")} and its ${cost(mission)}.`),
      terms.in_place && h("p.warn", "It starts at once, in your own working tree."),
      terms.without.length > 0 &&
        h("p.warn", `It will start without ${terms.without.join(", ")}, which you cancelled.`),
      field("Hint for the agent", textarea("hint", { placeholder: "What to try, if you like" })),
      h(
        ".inline",
        limit("Most rounds", "max_loops", "numeric"),
        limit("Cap in dollars", "budget_usd", "decimal"),
        terms.budget_tokens && limit("Cap in tokens", "budget_tokens", "numeric"),
      ),
      field("Check command", input("test", { placeholder: test, spellcheck: "false" })),
    ],
  };
}

function revise({ mission, can }) {
  const how = can.includes("reopen")
    ? `${mission.id} is reopened, and the new work goes onto its branch.`
    : "A new mission gets your words and this one's goal, and builds on its work.";
  return {
    title: `Ask for changes to ${mission.id}`,
    submit: "Send it back",
    action: { do: "revise" },
    content: [h("p.muted", how), field("What should change", textarea("text", { required: true }))],
  };
}

function repeat({ mission }) {
  return {
    title: `Queue ${mission.id} again`,
    submit: "Queue it again",
    action: { do: "revise" },
    content: [
      h("p.muted", "A new mission starts afresh, with the same goal."),
      field("What to do differently", textarea("text", { placeholder: "If you like" })),
    ],
  };
}

function revert({ mission, delivery, dependents }) {
  return {
    title: `Revert ${mission.id}?`,
    submit: `Revert ${mission.id}`,
    keep: "Keep it",
    danger: true,
    action: { do: "revert" },
    content: [
      h("p", "A new commit on ", h("code", delivery.branch), " undoes its change."),
      affected("These depend on it, and will go on without its work:", dependents),
    ],
  };
}

function undoImprovement({ mission }) {
  return {
    title: `Revert ${mission.id}?`,
    submit: `Revert ${mission.id}`,
    keep: "Keep it",
    danger: true,
    action: { do: "revert" },
    content: h("p", "What it replaced is put back."),
  };
}

function rollback({ mission }) {
  const text =
    "Your working tree goes back to how it was before this run, which takes away your own " +
    "later edits too. The rollback can be undone.";
  return {
    title: `Roll ${mission.id} back?`,
    submit: "Roll back",
    keep: "Keep it",
    danger: true,
    action: { do: "rollback" },
    content: h("p", text),
  };
}

function undoRollback() {
  return {
    title: "Undo the rollback?",
    submit: "Undo the rollback",
    action: { do: "rollback", undo: true },
    content: h("p", "The tree goes back to how it was just before the rollback."),
  };
}

function cancel({ mission, dependents }) {
  return {
    title: `Cancel ${mission.id} for good?`,
    submit: `Cancel ${mission.id}`,
    keep: "Keep it",
    danger: true,
    action: { do: "cancel" },
    content: [
      h("p", "This cannot be undone. Its work stays where it is, and nothing of it lands."),
      affected("These depend on it, and will not start:", dependents),
    ],
  };
}

function affected(text, missions) {
  const item = ({ id, title }) => h("li", missionLink(id), " ", title);
  return missions.length > 0 && [h("p.warn", text), h("ul.list", missions.map(item))];
}

export function steering({ id }) {
  const label = "Tell the agent something";
  return card(
    "Steer",
    null,
    form(
      `steer ${id}`,
      ({ text }) => ({ do: "steer", mission: id, text }),
      textarea("text", { rows: 2, required: true, placeholder: label, "aria-label": label }),
      h(".buttons", h("button", "Send")),
    ),
  );
}
