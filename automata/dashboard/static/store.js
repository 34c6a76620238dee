// What the page knows, where it is, and how it asks the server.

const token = new URLSearchParams(location.search).get("token");
const ADDRESS = /^#\/(?<path>missions(?:\/[\w-]+)?)?(?:@(?<at>\d{1,15}))?$/;

export const store = {
  pulse: null, // The head of the log and the actors' heartbeats.
  page: null, // {path, data}
  trends: null,
  lost: "", // Why the server cannot be reached.
  notice: "",
  search: "",
  toggled: new Map(), // The folds that the reader has opened or closed.
  texts: new Map(), // Diffs and outputs, by path.
  errors: new Map(), // Refusals, by form.
  busy: new Set(),
  draw: () => {},
  refresh: async () => {},
};

/** The address holds the page and the slider: #/missions/M-003@120. */
export function place() {
  const { path, at } = ADDRESS.exec(location.hash)?.groups ?? {};
  return { path: path ?? "", at: at ? Number(at) : null };
}

export const href = (path, at = place().at) => `#/${path}${at === null ? "" : `@${at}`}`;
export const isLive = () => Boolean(store.pulse.actors);
export const isRunning = () => Object.values(store.pulse.actors ?? {}).some(Boolean);
/** Whether the page shows a workspace as it is at this moment. Only then can the owner act. */
export const isCurrent = () => isLive() && place().at === null && !store.lost;

export async function ask(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("The dashboard's server does not answer. Run `automata ui` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

let noticeTimer;

/** Resolves to whether it was done. A refusal is kept for the form named `key`. */
export async function act(key, action) {
  if (store.busy.has(key)) return false;
  store.busy.add(key);
  store.errors.delete(key);
  store.draw();
  try {
    notify((await ask("act", { method: "POST", body: JSON.stringify(action) })).message);
  } catch (error) {
    store.errors.set(key, error.message);
  }
  store.busy.delete(key);
  await store.refresh();
  return !store.errors.has(key);
}

/** It stays for about as long as it takes to read. */
export function notify(text) {
  store.notice = text;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => notify(""), 3000 + 50 * text.length);
  store.draw();
}

/** A diff or an output, fetched when it is first shown. */
export function storedText(path) {
  if (!store.texts.has(path)) {
    store.texts.set(path, { text: "", note: "Loading…" });
    ask(path)
      .catch((error) => ({ text: "", note: error.message }))
      .then((found) => store.texts.set(path, found))
      .then(store.draw);
  }
  return store.texts.get(path);
}
