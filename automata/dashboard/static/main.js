// The frame around every page, the slider, and keeping up with the log.

import { h, patch } from "./dom.js";
import { missionPage } from "./mission.js";
import { missionsPage, overviewPage } from "./overview.js";
import { closer, dialog, form, nothing, opener, prose } from "./parts.js";
import { act, ask, href, isCurrent, isLive, isRunning, notify, place, store } from "./store.js";
import { moment, number } from "./wording.js";

const POLL_MS = 1000;
const MOVE_MS = 110; // Safari allows only a hundred changes of address in ten seconds.
const TRENDS_MS = 5000; // They read the whole log, so they follow it less closely.

function header({ paused, needs }) {
  const { path } = place();
  const tab = (to, label, count) =>
    h(
      "a",
      { href: href(to), "aria-current": path.split("/")[0] === to && "page" },
      label,
      count > 0 && h("span.count", count),
    );
  const toggle = async () => {
    if (!(await act("pause", { do: paused ? "resume" : "pause" })))
      notify(store.errors.get("pause"));
  };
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
    status(paused),
    isLive() &&
      h(
        ".controls",
        h("button", { disabled: !isCurrent(), onclick: toggle }, paused ? "Resume" : "Pause"),
        opener("button.primary", "add", "Add mission"),
      ),
  );
}

function status(paused) {
  const say = (level, text) => h("span.status", { role: "status" }, h(`span.dot.${level}`), text);
  if (store.lost) return say("bad", "Disconnected");
  if (place().at !== null) return say("warn", paused ? "In the past, paused" : "In the past");
  if (!isLive()) return say("quiet", "Exported log");
  if (paused) return say("warn", "Paused");
  return isRunning() ? say("good", "Running") : say("quiet", "Not running");
}

function addDialog() {
  const field = (label, control) => h("label", h("span", label), control);
  const input = (name, more) =>
    h("input", { name, autocomplete: "off", placeholder: "The workspace's own", ...more });
  const fields = form(
    "add",
    (given) => ({ do: "add", ...given }),
    field(
      "Goal",
      h("textarea", {
        name: "goal",
        rows: 3,
        required: true,
        placeholder: "What should be true when the work is done",
      }),
    ),
    field(
      "Success criteria",
      h("textarea", { name: "criteria", rows: 2, placeholder: "One a line, if you like" }),
    ),
    field("Check command", input("test", { spellcheck: "false" })),
    h(
      ".inline",
      field("Cap in dollars", input("budget_usd", { inputmode: "decimal" })),
      field("Most rounds", input("max_loops", { inputmode: "numeric" })),
    ),
    h(".buttons", closer("Close"), h("button.primary", "Queue it")),
  );
  return dialog("add", "Add a mission", fields);
}

let pendingMove; // Where the slider is, until the address follows. null is the present.

/** The slider moves at once. During a drag, the address follows at intervals. */
function moveTo(seq) {
  const waiting = pendingMove !== undefined;
  pendingMove = seq < store.pulse.head ? Math.max(seq, 1) : null;
  draw();
  if (waiting) return;
  setTimeout(() => {
    const to = href(place().path, pendingMove);
    pendingMove = undefined;
    location.replace(to);
  }, MOVE_MS);
}

function slider({ event }) {
  const { head } = store.pulse;
  const at = pendingMove === undefined ? place().at : pendingMove;
  const seq = Math.min(at ?? head, head);
  const step = (by, label, sign) =>
    h(
      "button.step",
      {
        "aria-label": label,
        title: label,
        disabled: seq + by < 1 || seq + by > head,
        onclick: () => moveTo(seq + by),
      },
      sign,
    );
  const oninput = ({ target }) => moveTo(Number(target.value));
  return h(
    `footer.slider.${at === null ? "" : "past"}`,
    h(".steps", step(-1, "One event back", "‹"), step(1, "One event on", "›")),
    h("input", {
      type: "range",
      min: 1,
      max: head,
      value: seq,
      "aria-label": "Position in the log",
      oninput,
    }),
    h(
      ".position",
      h("span.figure", `Event ${number(seq)} of ${number(head)}`),
      h(
        "span.muted",
        at === null || !event
          ? "Drag to go back in time"
          : `${moment(event.time)} · ${event.mission} ${event.text}`,
      ),
    ),
    h(
      "button.return",
      { disabled: at === null, onclick: () => moveTo(head) },
      isLive() ? "Back to now" : "To the end",
    ),
  );
}

function content({ path, data }) {
  if (path !== place().path) return nothing("Loading…");
  if (path === "") return overviewPage(data);
  return path === "missions" ? missionsPage(data) : missionPage(data);
}

function draw() {
  const { page, lost, notice } = store;
  const banner = lost && h("p.banner", { role: "alert" }, prose(lost));
  const frame = page
    ? [
        header(page.data),
        h("main", { "data-key": page.path }, banner, content(page)),
        slider(page.data),
        addDialog(),
      ]
    : banner;
  patch(
    document.getElementById("app"),
    h("", frame, h(".notice", { role: "status" }, prose(notice))),
  );
  if (!page) return;
  const needs = page.data.needs ? `(${page.data.needs}) ` : "";
  document.title = `${needs}${store.pulse.name} · Automata`;
}

/** One at a time. A call that comes meanwhile runs it once more, for the latest place. */
function serially(work) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return last;
    waiting = true;
    last = last.then(async () => {
      waiting = false;
      await work().catch((error) => (store.lost = error.message));
      draw();
    });
    return last;
  };
}

const query = (at) => (at === null ? "" : `?at=${at}`);
let shown = { what: "", time: 0 };
let plotted = { at: undefined, head: 0, time: 0 };

const refreshTrends = serially(async () => {
  const { at } = place();
  const { head } = store.pulse;
  const current = at !== null || head === plotted.head || Date.now() - plotted.time < TRENDS_MS;
  if (at === plotted.at && current) return;
  store.trends = await ask(`trends${query(at)}`);
  plotted = { at, head, time: Date.now() };
});

const refresh = serially(async () => {
  const { path, at } = place();
  store.pulse = await ask("pulse");
  store.lost = "";
  const what = `${path} ${at ?? `head ${store.pulse.head} ${isRunning()}`}`;
  const stale = at === null && Date.now() - shown.time > 5 * POLL_MS; // Its clocks move on.
  if (what !== shown.what || stale) {
    store.page = { path, data: await ask(`${path || "overview"}${query(at)}`) };
    shown = { what, time: Date.now() };
  }
  if (path === "") setTimeout(refreshTrends); // After the first screen is drawn.
});

async function poll() {
  await refresh();
  setTimeout(poll, document.hidden ? 10 * POLL_MS : POLL_MS);
}

Object.assign(store, { draw, refresh });
addEventListener("hashchange", () => {
  if (store.page?.path !== place().path) scrollTo(0, 0);
  refresh();
});
document.addEventListener("visibilitychange", refresh);
poll();
