// The pieces that every view is built from.

import { h } from "./dom.js";

const TONES = {
  good: [
    "held", "pass", "trusted", "match", "done", "live", "valid", "lands", "fired",
    "ready to merge", "landed",
  ],
  warn: [
    "waiting", "stale", "warning", "unverified", "blocked", "offline", "BLOCKED_ON",
    "waiting for a human", "not pushed", "draft", "silent", "stalled", "proposed", "conflict",
  ],
  bad: [
    "fail", "error", "tampered", "invalid", "stopped", "cannot land", "failed", "collision",
    "gone",
  ],
  note: [
    "landing", "assigned", "ready", "reference", "branch", "READY_FOR_REVIEW", "HANDOFF",
    "working", "in review",
  ],
};

export const toneOf = (state) =>
  Object.keys(TONES).find((t) => TONES[t].includes(state)) ?? "plain";
export const badge = (state, text = state) => h(`span.badge.${toneOf(state)}`, text);
export const mono = (text) => text && h("span.mono", text);
/** A session, without the date that starts a generated id. The whole id is its tooltip. */
export const who = (id) => h("span.mono", { title: id }, id.replace(/^sess-\d{8}-\d{4}-/, ""));
export const said = (text) => text && h("span.said", text);
export const muted = (...children) => h("span.muted", children);
export const lines = (items) => items.filter(Boolean).map((item) => h("div", item));
export const chips = (items) =>
  h(
    "span.chips",
    items.map((item) => h("code", item)),
  );
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** git-brain's own wording, where backticks mark a command. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
export const empty = (text) => h("p.empty", prose(text));

export function card(title, { count, aside } = {}, ...body) {
  const heading = h("header", h("h2", title), count > 0 && h("span.count", count));
  if (aside) heading.append(h("div.aside", aside));
  return h("section.card", { "aria-label": title }, heading, body);
}

/** A row that stays the same element while others come and go around it. */
export const keyed = (key, cells) => Object.assign(cells, { key });

/** Each cell carries its column's name, which a narrow screen shows in place of the head. */
export function table(columns, rows, whenEmpty = "") {
  if (!rows.length) return whenEmpty && empty(whenEmpty);
  const cell = (content, at) => h("td", { "data-label": columns[at] }, h("div", content));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", { "data-key": row.key ?? "" }, row.map(cell))),
    ),
  );
}

export function facts(pairs) {
  const shown = pairs.filter(([, value]) => value);
  return h(
    "dl",
    shown.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

export function findings(list) {
  const item = ({ severity, path, line, message, hint, code }) =>
    h(
      "li",
      badge(severity),
      h(
        "div",
        h("div", path && [mono(line ? `${path}:${line}` : path), " "], prose(message)),
        h("div.muted", hint && [prose(hint), " "], h("span.code", code)),
      ),
    );
  return list.length > 0 && h("ul.findings", list.map(item));
}

export function failed({ error, findings: all }) {
  if (error.code !== "GUARDIAN_PACK_UNAVAILABLE") return h("div", { role: "alert" }, findings(all));
  return blank(error.message, error.hint);
}

export const blank = (title, hint) => h("div.blank", h("strong", title), h("p", prose(hint)));
export const button = (label, click) => h("button", { type: "button", click }, label);

export const leftOut = (count, isAtLeast = false) =>
  count > 0 && empty(`And ${count} ${isAtLeast ? "or more" : "more"}.`);

/** A whole command. One click selects it, and the button copies it. */
export function command(text) {
  const copy = () => navigator.clipboard.writeText(text).catch(() => {});
  return h("div.command", h("code", text), button("Copy", copy));
}

/** The first few, and the rest on request, so that a long list hides nothing below it. */
export function firstFew(items, most, draw) {
  const rest = items.slice(most);
  const more = rest.length > 0 && h("details", h("summary", `And ${rest.length} more`), draw(rest));
  return [draw(items.slice(0, most)), more];
}

export function difference(text) {
  const tone = (line) => ({ "+": ".good", "-": ".bad" })[line[0]] ?? "";
  const rows = text.split("\n").map((line) => h(`span${tone(line)}`, `${line}\n`));
  return h("pre.difference", { tabindex: 0 }, rows);
}
