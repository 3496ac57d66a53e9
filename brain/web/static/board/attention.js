// What needs a human: questions, and alarms with the command that ends each.

import { h } from "../dom.js";
import { badge, card, command, difference, firstFew, mono, muted, said } from "../parts.js";
import { questionsCard } from "./questions.js";

const KINDS = {
  "Left waiting": ["gone"],
  Collisions: ["collision", "conflict"],
  "Silent agents": ["silent"],
};

const alarm = ({ kind, message, advice, next, run_in }) =>
  h(
    "li",
    { "data-key": message },
    h("div.meta", badge(kind), h("div.plainly", said(`${message}.`))),
    muted(advice, ". Run this in ", said(run_in ?? "this clone"), ":"),
    command(next),
  );

const tampering = ({ path, where, problem, next, vouch, difference: text }) =>
  h(
    "li",
    { "data-key": where + path },
    h("div.meta", badge("tampered"), h("div.plainly", mono(path), " in ", said(where))),
    muted(said(problem)),
    text && difference(text),
    next && [muted("To put it back, run this anywhere on this machine:"), command(next)],
    muted("If the change is yours, accept it in a checkout that has it: ", mono(vouch)),
  );

export function drawAttention({ alarms, decisions }, tampered, redraw, refresh) {
  const ofKinds = (kinds) => alarms.filter(({ kind }) => kinds.includes(kind)).map(alarm);
  const groups = [
    ["Tampering", tampered.map(tampering)],
    ...Object.entries(KINDS).map(([title, kinds]) => [title, ofKinds(kinds)]),
  ].filter(([, items]) => items.length);
  const count = decisions.length + alarms.length + tampered.length;
  document.title = count ? `(${count}) git-brain` : "git-brain";
  const list = (items) => h("ul.feed", items);
  const cards = groups.map(([title, all]) => card(title, { count: all.length }, firstFew(all, 3, list)));
  return h(
    "div.attention",
    questionsCard(decisions, redraw, refresh),
    cards.length > 0 && h("div.stack", cards),
  );
}
