// Elements are built from nodes and text, never from markup, so what an agent wrote stays text.

const HANDLERS = ["onclick", "oninput", "onsubmit", "onkeydown"];

/** h("a.big", {href}, child, ...). A child that is false, null or "" is left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(given)) {
    if (value === false || value == null) continue;
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "share") element.style.setProperty("--share", Math.min(value, 1));
    else element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of rest.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

class DrawnOnce extends HTMLElement {
  connectedCallback() {
    if (!this.firstChild) this.append(this.build());
  }
}
customElements.define("drawn-once", DrawnOnce);

/** For what is costly and never changes: `build` is called when `key` enters the page. */
export const once = (key, build) => Object.assign(h("drawn-once", { "data-key": key }), { build });

/** Make `old`'s children like `fresh`'s. What is typed, focused, selected or scrolled survives. */
export function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  const names = identities(wanted);
  const present = [...old.childNodes];
  const kept = new Map(identities(present).map((name, index) => [name, present[index]]));
  const stays = new Set(names);
  for (const [name, node] of kept) if (!stays.has(name)) node.remove();
  let next = old.firstChild;
  wanted.forEach((node, index) => {
    const existing = kept.get(names[index]);
    if (existing) update(existing, node);
    if (existing && existing === next) next = next.nextSibling;
    else old.insertBefore(existing ?? node, next);
  });
}

function identities(nodes) {
  const seen = new Map();
  return nodes.map((node) => {
    const name = `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0] ?? ""}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `${name} ${seen.get(name)}`;
  });
}

function update(old, fresh) {
  if (old instanceof DrawnOnce) return;
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name) || (name === "open" && old.nodeName === "DIALOG"))
      continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  if (old.type === "range") old.value = fresh.getAttribute("value");
  patch(old, fresh);
}
