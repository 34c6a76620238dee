// Asking the server, and acting through it.

import { notify } from "./notice.js";
import { settle, store } from "./store.js";

const token = new URLSearchParams(location.search).get("token");
const PATIENCE_MS = 60_000;
const RETRY_MS = 3000;
const DRAW_MS = 60;

class NoReply extends Error {}

export async function ask(path, { patience = PATIENCE_MS, ...options } = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const lost = () => {
    throw new NoReply("The dashboard's server does not answer. Run `automata ui` again.");
  };
  const signal = AbortSignal.timeout(patience);
  const response = await fetch(`/api/${path}`, { headers, signal, ...options }).catch(lost);
  const text = await response.text().catch(lost);
  if (!response.ok) throw new Error(text);
  return JSON.parse(text);
}

const unanswered = new Map(); // By form: the key of an action that may or may not have been done.

/** Resolves to whether it was done. A refusal is kept for the form named `name`. */
export async function act(name, action, { repeatable = false } = {}) {
  if (store.busy.has(name)) return false;
  store.busy.add(name);
  store.errors.delete(name);
  store.draw();
  const key = repeatable ? "" : (unanswered.get(name) ?? crypto.randomUUID());
  unanswered.delete(name);
  try {
    notify(await ask("act", { method: "POST", body: JSON.stringify({ ...action, key }) }));
  } catch (error) {
    const isLost = error instanceof NoReply;
    if (isLost) unanswered.set(name, key);
    const advice = "No reply came. Press again: it will not be done twice.";
    store.errors.set(name, isLost ? advice : error.message);
  }
  await store.refresh();
  store.busy.delete(name);
  if (!store.errors.has(name)) settle();
  store.draw();
  return !store.errors.has(name);
}

const answers = new Map();
// A browser has six connections to a host. Some stay free, or the pulse would wait in line.
const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
let drawTimer = 0;

function drawSoon() {
  drawTimer ||= setTimeout(() => {
    drawTimer = 0;
    store.draw();
  }, DRAW_MS);
}

async function load(path) {
  try {
    answers.set(path, { data: await ask(path) });
  } catch (error) {
    const note = `It could not be loaded, and is tried again. ${error.message}`;
    answers.set(path, { note, retryAt: Date.now() + RETRY_MS });
  }
  drawSoon();
}

/** {data} or {note}, for what never changes. It is asked for when shown, and until it comes. */
export function fetched(path) {
  const known = answers.get(path);
  if (known && !(Date.now() > known.retryAt)) return known;
  answers.set(path, { note: known?.note ?? "Loading…" });
  lanes.push(lanes.shift().then(() => load(path)));
  return answers.get(path);
}
