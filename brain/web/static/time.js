// Times as "5m ago", kept current without redrawing what is around them.

import { h } from "./dom.js";

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
];

function relative(iso) {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  if (!unit) return seconds > 5 ? "in under 1m" : "just now";
  const amount = Math.round(Math.abs(seconds) / size) + unit;
  return seconds > 0 ? `in ${amount}` : `${amount} ago`;
}

export const when = (iso) =>
  h("time", { datetime: iso, title: new Date(iso).toLocaleString() }, relative(iso));

setInterval(() => {
  for (const each of document.querySelectorAll("time")) each.textContent = relative(each.dateTime);
}, 15_000);
