// Drawing the page, and keeping up with the log.

import { h, patch } from "./dom.js";
import { banners, fleetDialogs, header, starter } from "./header.js";
import { missionPage } from "./mission.js";
import { missionsPage } from "./missions.js";
import { noticeBar } from "./notice.js";
import { overviewPage } from "./overview.js";
import { nothing } from "./parts.js";
import { ask } from "./server.js";
import { slider } from "./slider.js";
import { isRunning, place, settle, store } from "./store.js";

const POLL_MS = 1000;
const SILENCE_MS = 5000; // A server that is suspended takes a connection, and never answers.
const TRENDS_MS = 5000; // They read the whole log, so they follow it less closely.

function content({ path, data }) {
  if (path !== place().path) return nothing("Loading…");
  if (path === "") return overviewPage(data);
  return path === "missions" ? missionsPage(data) : missionPage(data);
}

function draw() {
  const { page } = store;
  const frame = page
    ? [
        header(page.data),
        h("main", { "data-key": page.path }, banners(page), content(page)),
        h("footer.dock", noticeBar(starter(page.data)), slider(page.data)),
        fleetDialogs(page.data),
      ]
    : h("main", banners(null));
  patch(document.getElementById("app"), h("", frame));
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
      await work().catch((error) => (store.failure = error.message));
      draw();
    });
    return last;
  };
}

const query = (at) => (at === null ? "" : `?at=${at}`);
const requestIds = (page) => page?.data.requests?.map(({ id }) => id).join() ?? "";
let shown = { what: "", time: 0 };
let plotted = { head: 0, time: 0 };

const loadTrends = serially(async () => {
  const { at } = store.page;
  const { head } = store.pulse;
  const current = at !== null || head === plotted.head || Date.now() - plotted.time < TRENDS_MS;
  if (at === store.trends?.at && current) return;
  store.trends = { at, data: await ask(`trends${query(at)}`) };
  plotted = { head, time: Date.now() };
});

const loadPage = serially(async () => {
  const { path, at } = place();
  const what = `${path} ${at ?? `head ${store.pulse.head} ${isRunning()}`}`;
  const stale = at === null && Date.now() - shown.time > 5 * POLL_MS; // Its clocks move on.
  if (what !== shown.what || stale) {
    const page = { path, at, data: await ask(`${path || "overview"}${query(at)}`) };
    if (path === store.page?.path && requestIds(page) !== requestIds(store.page)) settle();
    store.page = page;
    shown = { what, time: Date.now() };
  }
  store.failure = "";
  if (path === "") setTimeout(loadTrends); // After the first screen is drawn.
});

/** It never waits for a page, so a silent server is noticed while one is loading too. */
const takePulse = serially(async () => {
  try {
    store.pulse = await ask("pulse", { patience: SILENCE_MS });
    store.lost = "";
  } catch (error) {
    store.lost = error.message;
  }
});

async function refresh() {
  await takePulse();
  if (!store.lost) await loadPage();
}

async function poll() {
  await takePulse();
  if (!store.lost) loadPage();
  setTimeout(poll, document.hidden ? 10 * POLL_MS : POLL_MS);
}

Object.assign(store, { draw, refresh });
addEventListener("hashchange", () => {
  if (store.page?.path !== place().path) scrollTo(0, 0);
  refresh();
});
document.addEventListener("visibilitychange", refresh);
poll();
