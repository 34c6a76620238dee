// Forms, dialogs and the buttons that act.

import { h } from "./dom.js";
import { prose } from "./parts.js";
import { act } from "./server.js";
import { isCurrent, store } from "./store.js";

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

/** A button that acts at once. It ignores the second half of a double click, however slow. */
export function decider(selector, { onclick, disabled, ...attributes }, label) {
  const guarded = (event) => (event.detail > 1 ? event.preventDefault() : onclick?.(event));
  const settling = !disabled && store.settling;
  return h(
    `${selector}.${settling ? "settling" : ""}`,
    { ...attributes, disabled: disabled || settling, onclick: guarded },
    label,
  );
}

export const field = (label, control) => h("label", h("span", label), control);
export const input = (name, more) => h("input", { name, autocomplete: "off", ...more });
export const textarea = (name, more) => h("textarea", { name, rows: 3, ...more });

/** A form in a dialog. `opener` opens it by its id. */
export function dialog({ id, title, toAction, submit, keep = "Close", danger }, ...content) {
  const onclick = (event) => event.target.closest("dialog").close();
  const buttons = h(
    ".buttons",
    h("button", { type: "button", onclick }, keep),
    decider(danger ? "button.danger" : "button.primary", {}, submit),
  );
  return h(
    "dialog",
    { id, "data-key": id, "aria-label": title },
    h("h2", title),
    form(id, toAction, content, buttons),
  );
}

export function opener(selector, id, label) {
  const onclick = () => document.getElementById(id).showModal();
  return h(selector, { type: "button", disabled: !isCurrent(), onclick }, label);
}
