// The requests that wait for the owner.

import { change } from "./change.js";
import { h } from "./dom.js";
import { decider, form, input } from "./forms.js";
import { card, missionLink, prose, said, when } from "./parts.js";
import { href, place } from "./store.js";
import { capitalized, words } from "./wording.js";

const ASKS = {
  question: "A question",
  environment: "Trouble with the set-up",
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
  unverified: "Work that no judge approved",
  push: "A push that needs your yes",
  waiver: "A hook or a signer does not work",
  revision: "More changes are asked for",
  fault: "Automata's own trouble",
};
const ABOUT_THE_WHOLE_CHANGE = ["improvement", "unverified", "push"];

export function needsCard(requests, now, ...others) {
  const element = card(
    "Needs you",
    null,
    requests.map((each) => request(each, now)),
    others,
  );
  element.classList.add("urgent");
  return element;
}

function request(data, now) {
  const { id, kind, text, call, time, mission, title } = data;
  const page = `missions/${mission}`;
  const isElsewhere = mission && place().path !== page;
  return h(
    "article.item",
    { "data-key": id },
    h(
      ".spread",
      h(
        "span",
        h("strong", ASKS[kind] ?? capitalized(words(kind))),
        isElsewhere && [" from ", missionLink(mission), " ", h("span.muted", prose(title))],
      ),
      when(time, now),
    ),
    said(text),
    call && h("pre.call", call),
    data.change && change(data.change.trees, { paths: data.change.paths }),
    isElsewhere &&
      ABOUT_THE_WHOLE_CHANGE.includes(kind) &&
      h("a", { href: href(page) }, "Review its change"),
    answer(data),
  );
}

function answer({ id, kind, yes_or_no }) {
  const toAction = (fields, choice) => ({
    do: "answer",
    request: id,
    text: fields.text,
    approved: choice ? choice === "yes" : null,
  });
  const words = input("text", {
    "aria-label": `Your answer to ${id}`,
    placeholder: yes_or_no ? "A reason, if you like" : "Your answer",
  });
  // Enter presses the first button, which only sends the words: a decision is never a slip.
  const buttons = yes_or_no
    ? [decider("button.primary", { value: "yes" }, "Yes"), decider("button", { value: "no" }, "No")]
    : [
        decider("button.primary", {}, "Answer"),
        kind !== "question" && decider("button", { value: "yes" }, "Carry on"),
      ];
  return form(id, toAction, h(".inline", words, h("button", { hidden: true }), buttons));
}
