// A change between two trees: every file is listed, and each is folded or cut by itself.

import { h } from "./dom.js";
import { fold, list, nothing } from "./parts.js";
import { patchView } from "./patch.js";
import { fetched } from "./server.js";
import { store, toggle } from "./store.js";
import { counted, number } from "./wording.js";

const OPEN_FILES = 12;
const OPEN_LINES = 300; // A file with more changed lines begins folded.
const LISTED = 1000;
const NAMES_LOGGED = 500;
const HOW = { A: "added", M: "changed", D: "deleted" };

const lines = ({ added, removed }) => added + removed;
const total = (files, name) => files.reduce((sum, file) => sum + file[name], 0);

/**
 * `paths` keeps only those files, and opens them all. `logged` has the names from the log, which
 * stand in where the repository cannot be asked.
 */
export function change(trees, { paths, logged = {} } = {}) {
  const address = `change/${trees.join("/")}`;
  const { data, note } = fetched(address);
  if (!data) return nothing(note);
  if (!data.files) return [nothing(data.note), names(logged)];
  const all = data.files.map((file, index) => ({ ...file, address: `${address}/${index}` }));
  const named = all.filter((file) => paths?.some((p) => [file.path, file.old_path].includes(p)));
  const files = named.length ? named : all;
  if (!files.length) return nothing("No file has changed.");
  const small = files.filter((file) => lines(file) <= OPEN_LINES && file.status !== "D");
  const open = new Set(named.length ? named : small.slice(0, OPEN_FILES));
  const [tests, others] = [true, false].map((is) => files.filter((file) => file.is_test === is));
  const group = (title, members) =>
    members.length > 0 &&
    h(
      ".files",
      { "data-key": title },
      title && h("h3", `${title} (${number(members.length)})`),
      rows(`${address} ${title}`, members, open),
    );
  if (named.length) return group("", named);
  return [
    h(
      "p.tally",
      counted(files.length, "file"),
      figures(total(all, "added"), total(all, "removed")),
    ),
    group("Changed tests", tests),
    group(tests.length ? "Other files" : "", others),
  ];
}

function names(logged) {
  const known = Object.entries(logged).map(([name, how]) => `${HOW[how]} ${name}`);
  return [list(known), known.length >= NAMES_LOGGED && nothing("The log names only the first.")];
}

function rows(key, files, open) {
  const shown = store.toggled.get(key) ?? LISTED;
  const onclick = () => toggle(key, shown + LISTED);
  return [
    files.slice(0, shown).map((file) => row(file, open.has(file))),
    files.length > shown && h("button", { onclick }, `${number(files.length - shown)} more`),
  ];
}

const figures = (added, removed) =>
  h(
    "span.lines",
    added > 0 && h("span.good", `+${number(added)}`),
    removed > 0 && h("span.bad", `−${number(removed)}`),
  );

/** What the lines do not show. */
function marks({ status, kind, old_kind, added }) {
  const isMode = [kind, old_kind].sort().join() === "executable,file";
  const special = kind || old_kind;
  return [
    { A: "added", D: "deleted", R: "renamed" }[status],
    isMode && (kind === "executable" ? "made executable" : "no longer executable"),
    status === "T" && `${old_kind} became ${kind}`,
    status === "A" && kind === "executable" && kind,
    status !== "T" && ["symlink", "submodule"].includes(special) && special,
    added === null && "binary",
  ].filter(Boolean);
}

function row(file, isOpen) {
  const { path, old_path, address } = file;
  const heading = [
    h("code.name", path === old_path ? path : `${old_path} → ${path}`),
    marks(file).map((mark) => h(`span.badge.${mark === "deleted" ? "bad" : "quiet"}`, mark)),
    figures(file.added, file.removed),
  ];
  return h(
    ".file",
    { "data-key": address },
    lines(file) ? fold(address, heading, () => hunks(address), isOpen) : h(".plain", heading),
  );
}

function hunks(address) {
  const all = `${address}/whole`;
  const whole = store.toggled.get(all) && fetched(all);
  const { data, note } = whole?.data ? whole : fetched(address);
  if (!data) return nothing(note);
  const rest = whole
    ? (whole.note ?? h("span", "It is too long for a page: see ", h("code", "git show"), "."))
    : h("button", { onclick: () => toggle(all, true) }, "Show the rest");
  return [
    patchView(whole?.data ? all : address, data.text),
    data.left_out > 0 &&
      h("p.cut", `Cut here, with ${number(data.left_out)} characters left. `, rest),
  ];
}
