// What the page knows, and where it is.

const ADDRESS = /^#\/(?<path>missions(?:\/[\w-]+)?)?(?:@(?<at>\d{1,15}))?$/;
const SETTLE_MS = 700;

export const store = {
  pulse: null, // The head of the log and the actors' heartbeats.
  page: null, // {path, at, data}
  trends: null, // {at, data}
  lost: "", // Why the server cannot be reached.
  failure: "", // Why the page at this address could not be loaded.
  notice: null, // {message, notes}
  search: "",
  filter: "",
  settling: false,
  toggled: new Map(), // What the reader has opened, closed or picked.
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
export const isCurrent = () =>
  isLive() && place().at === null && store.page.at === null && !store.lost;

export function toggle(key, value) {
  store.toggled.set(key, value);
  store.draw();
}

let settleTimer;

/** A button may just have moved under the pointer, so for a moment none decides anything. */
export function settle() {
  store.settling = true;
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => {
    store.settling = false;
    store.draw();
  }, SETTLE_MS);
}
