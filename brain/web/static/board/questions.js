// Open questions, and answering them. Nothing moves while the reader is on the card.

import { PROJECT, get, post } from "../api.js";
import { powers } from "../connection.js";
import { h } from "../dom.js";
import { badge, button, card, chips, difference, empty, findings } from "../parts.js";
import { said, who } from "../parts.js";
import { when } from "../time.js";

const READING_TIME = 6000;

/** By id, in the order shown: the question, and what has become of an answer to it. */
const shown = new Map();

const route = (id) => `${PROJECT}/decisions/${encodeURIComponent(id)}`;

function change(entry, redraw) {
  const { id, excerpt } = entry.question;
  async function unfold() {
    entry.whole = await get(route(id));
    redraw();
  }
  const isPartial = excerpt.includes(id); // its last line then names the command that has it all
  return [
    difference(entry.whole?.diff ?? excerpt),
    isPartial && h("div", button("Show the whole change", unfold)),
    entry.whole?.error && h("div", { role: "alert" }, findings(entry.whole.findings)),
  ];
}

function progress({ sending, reply, isOpen }) {
  if (sending) return ["Sending ", said(sending), "…"];
  if (reply?.error) return "Your answer was not recorded.";
  if (reply) return said(reply.said[0]);
  return !isOpen && "This question is no longer open.";
}

function answerForm(entry, redraw, refresh) {
  const { id, options } = entry.question;
  async function send({ form }, answer) {
    if (entry.sending) return;
    Object.assign(entry, { sending: answer, reply: null });
    redraw();
    const body = JSON.stringify({ answer, note: form.elements.note.value });
    const reply = await post(`${route(id)}/answer`, body);
    Object.assign(entry, { sending: null, reply, repliedAt: Date.now() });
    redraw();
    await refresh();
  }
  function dismiss() {
    shown.delete(id);
    redraw();
  }
  const { reply } = entry;
  const isSettled = reply?.error?.code === "decision-closed" || reply?.decision?.answer;
  const state = isSettled ? "settled" : entry.sending ? "sending" : "open";
  const option = (text) => button(text, (event) => send(event.currentTarget, text));
  const note = h("input", { name: "note", "aria-label": "Note", placeholder: "A note, if any" });
  // Enter in the note must not choose an option.
  const attributes = { "data-state": state, submit: (event) => event.preventDefault() };
  return [
    h("form.answer", attributes, note, options.map(option)),
    h("div.progress", { role: "status" }, progress(entry)),
    reply?.error && h("div", { role: "alert" }, findings(reply.findings)),
    reply?.error && !entry.isOpen && h("div", button("Dismiss", dismiss)),
  ];
}

/** A question that has closed stays for as long as its going could mislead a click. */
function follow(questions) {
  const isInUse = document.querySelector('[aria-label="Open questions"]:is(:hover, :focus-within)');
  for (const [id, entry] of shown) {
    entry.isOpen = questions.some((each) => each.id === id);
    const isUnread = entry.sending || entry.reply?.error || Date.now() < entry.repliedAt + READING_TIME;
    if (!(entry.isOpen || isInUse || isUnread)) shown.delete(id);
  }
  for (const question of questions) {
    shown.set(question.id, Object.assign(shown.get(question.id) ?? {}, { question, isOpen: true }));
  }
}

export function questionsCard(questions, redraw, refresh) {
  follow(questions);
  const item = (entry, { id, kind, asked_by, asked_at, ...each } = entry.question) =>
    h(
      "li",
      { "data-key": id },
      h("div.meta", badge("waiting", kind), who(asked_by), when(asked_at)),
      h("strong", said(each.question)),
      [each.context, each.impact].map((text) => text && h("div.muted", said(text))),
      each.excerpt && change(entry, redraw),
      powers.answers ? answerForm(entry, redraw, refresh) : entry.isOpen && chips(each.commands),
      each.deferred_until && h("div.muted", "Deferred; due ", when(each.deferred_until)),
    );
  const items = [...shown.values()].map((entry) => item(entry));
  return card(
    "Open questions",
    { count: questions.length },
    items.length > 0 && h("ul.feed", items),
    !questions.length && empty("No question waits for you."),
  );
}
