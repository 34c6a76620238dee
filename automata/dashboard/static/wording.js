// Numbers, money and times, as the pages spell them.

const DOLLARS = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  roundingMode: "halfEven",
});
const CAUSES = { question: "needs an answer", landing: "cannot land", plan: "no plan" };

/** Rounded as the commands round: from the float's exact digits, and a true half to even. */
export const money = (usd) => DOLLARS.format(usd.toFixed(100));
export const causeName = (kind) => CAUSES[kind] ?? words(kind);
export const words = (name) => name.replaceAll(/[_-]/g, " ");
export const number = (value) => value.toLocaleString("en-US");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
export const cost = (mission) => `${mission.estimated ? "~" : ""}${money(mission.cost_usd)}`;

export function duration(seconds) {
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
  ];
  const [size, unit] = units.find(([size]) => seconds >= size * 1.5) ?? units.at(-1);
  return seconds < 1 ? "<1 s" : `${Math.round(seconds / size)} ${unit}`;
}

export const ago = (time, now) => (now - time < 5 ? "just now" : `${duration(now - time)} ago`);

export function moment(time, options = { dateStyle: "medium", timeStyle: "medium" }) {
  return new Date(time * 1000).toLocaleString(undefined, options);
}
