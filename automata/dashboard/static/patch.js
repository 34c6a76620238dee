// One file's hunks, laid out by diff2html.

import { once } from "./dom.js";

const OPTIONS = { drawFileList: false, wrapLines: true };
const rules = { createHTML: (hunks) => Diff2Html.html(`--- a\n+++ b\n${hunks}\n`, OPTIONS) };
// The page's only way from a string to markup, and the library escapes all of that string.
const policy = globalThis.trustedTypes?.createPolicy("diff", rules) ?? rules;

/** `key` names the text, which is laid out only once. */
export const patchView = (key, hunks) =>
  once(key, () =>
    new DOMParser()
      .parseFromString(policy.createHTML(hunks), "text/html")
      .querySelector(".d2h-file-diff"),
  );
