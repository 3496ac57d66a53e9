// What needs a human: questions, collisions, tampering and silent agents.

import { PROJECT, get, post } from "../api.js";
import { powers } from "../connection.js";
import { h } from "../dom.js";
import { badge, card, chips, difference, empty, findings, firstFew } from "../parts.js";
import { mono, muted, prose, said, who } from "../parts.js";
import { when } from "../time.js";

/** By question: an answer that is on its way, or why the last one failed. */
const sending = new Map();

/** By question: the reply that has the whole of its change, once that was asked for. */
const unfolded = new Map();

function change({ id, excerpt }, refresh) {
  async function unfold() {
    unfolded.set(id, await get(`${PROJECT}/decisions/${encodeURIComponent(id)}`));
    await refresh();
  }
  const reply = unfolded.get(id);
  const isPartial = excerpt.includes(id); // its last line then names the command that has it all
  return [
    difference(reply?.diff ?? excerpt),
    isPartial && h("div", h("button", { type: "button", click: unfold }, "Show the whole change")),
    reply?.error && h("div", { role: "alert" }, findings(reply.findings)),
  ];
}

function answerForm({ id, options }, refresh) {
  async function send(form, answer) {
    if (sending.get(id) === "pending") return;
    sending.set(id, "pending");
    const body = JSON.stringify({ answer, note: form.elements.note.value });
    const reply = await post(`${PROJECT}/decisions/${encodeURIComponent(id)}/answer`, body);
    sending.set(id, reply.error && reply.findings);
    await refresh();
  }
  // By the second click of a double one, the next question has moved under the pointer.
  const choose = (text) => (event) => event.detail < 2 && send(event.currentTarget.form, text);
  const option = (text) => h("button", { type: "button", click: choose(text) }, text);
  const note = h("input", { name: "note", "aria-label": "Note", placeholder: "A note, if any" });
  const failure = sending.get(id);
  return [
    // Enter in the note must not choose an option.
    h("form.answer", { submit: (event) => event.preventDefault() }, note, options.map(option)),
    Array.isArray(failure) && h("div", { role: "alert" }, findings(failure)),
  ];
}

function questionsCard(decisions, refresh) {
  const item = (each) =>
    h(
      "li",
      { "data-key": each.id },
      h("div.meta", badge("waiting", each.kind), who(each.asked_by), when(each.asked_at)),
      h("strong", said(each.question)),
      [each.context, each.impact].map((text) => text && h("div.muted", said(text))),
      each.excerpt && change(each, refresh),
      each.deferred_until && h("div.muted", "Deferred; due ", when(each.deferred_until)),
      powers.answers ? answerForm(each, refresh) : chips(each.commands),
    );
  const list = decisions.length
    ? h("ul.feed", decisions.map(item))
    : empty("No question waits for you.");
  return card("Open questions", { count: decisions.length }, list);
}

function troubles({ collisions, conflicts, silent, sessions }, tampered) {
  const item = (key, kind, ...text) =>
    h("li", { "data-key": key }, h("div.meta", badge(kind), h("div.plainly", text)));
  const lastActive = (id) => when(sessions.find((each) => each.id === id).last_active_at);
  return {
    Collisions: [
      ...collisions.map(({ path, lines, first, late }) =>
        item(path + first + late, "collision", mono(path), `, ${lines}: `, [
          [who(late), " changed what ", who(first), " had changed first, and lands second."],
        ]),
      ),
      ...conflicts.map(({ branches, files }) =>
        item(branches.join(), "collision", said(branches.join(" and ")), [
          [" will conflict in ", chips(files)],
        ]),
      ),
    ],
    Tampering: tampered.map((each) =>
      h(
        "li",
        { "data-key": each.where + each.path },
        h("div.meta", badge("tampered"), h("div.plainly", mono(each.path), " in ", said(each.where))),
        muted(said(each.problem)),
        each.difference && difference(each.difference),
      ),
    ),
    "Silent agents": silent.map((id) =>
      item(id, "silent", who(id), " still holds work, and was last active ", lastActive(id), [
        h("div.muted", prose("If it is gone, `brain release --session` with its id frees that.")),
      ]),
    ),
  };
}

export function drawAttention(status, tampered, refresh) {
  const groups = Object.entries(troubles(status, tampered)).filter(([, items]) => items.length);
  const count = groups.reduce((sum, [, items]) => sum + items.length, status.decisions.length);
  document.title = count ? `(${count}) git-brain` : "git-brain";
  const list = (items) => h("ul.feed", items);
  const cards = groups.map(([title, all]) => card(title, { count: all.length }, firstFew(all, 3, list)));
  return h(
    "div.attention",
    questionsCard(status.decisions, refresh),
    cards.length > 0 && h("div.stack", cards),
  );
}
