// Who is working on what, and what waits.

import { PROJECT, get } from "./api.js";
import { h } from "./dom.js";
import { healthCard } from "./health.js";
import { poll, region } from "./live.js";
import { badge, card, chips, empty, findings, lines, mono, muted, table, who } from "./parts.js";
import { when } from "./time.js";

const said = (text) => text && h("span.said", text);

function questionsCard(decisions) {
  const item = (each) =>
    h(
      "li",
      h("div.meta", badge("waiting", each.kind), when(each.asked_at)),
      h("strong", said(each.question)),
      [each.context, each.impact].map((text) => text && h("div.muted", said(text))),
      each.excerpt && h("pre", each.excerpt),
      each.deferred_until && h("div.muted", "Deferred; due ", when(each.deferred_until)),
      h("div.muted", who(each.asked_by)),
      each.commands.map((command) => h("div", h("code.said", command))),
    );
  const list = decisions.length
    ? h("ul.feed", decisions.map(item))
    : empty("Nothing waits for you.");
  return card("Open questions", { count: decisions.length }, list);
}

function lineRanges({ lines, footprints }) {
  if (footprints.some((each) => each.whole_file)) return ": the whole file";
  const ranges = lines.map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return ranges.length ? `: lines ${ranges.join(", ")}` : "";
}

function claimsCard(claims) {
  const rows = claims.map((claim) => [
    mono(claim.scope),
    [
      badge(claim.state),
      claim.access === "read" && muted(" read"),
      claim.access === "shared" && muted(` shared${lineRanges(claim)}`),
      claim.provisional && muted(" provisional"),
    ],
    who(claim.session),
    said(claim.intent),
    when(claim.expires_at),
  ]);
  const none = "No claims. An agent takes one with `brain claim`.";
  const columns = ["Scope", "State", "Session", "Intent", "Expires"];
  return card("Claims", { count: rows.length }, table(columns, rows, none));
}

function waitsCard(waits) {
  const rows = waits.map((w) => [mono(w.scope), who(w.session), said(w.intent), when(w.since)]);
  const columns = ["Scope", "Session", "Intent", "Since"];
  return card("Waits", { count: rows.length }, table(columns, rows, "Nobody waits for a scope."));
}

function sessionsCard(sessions, supervisor) {
  const rows = sessions.map((session) => [
    lines([who(session.id), session.intent && muted(said(session.intent))]),
    lines([session.mission, session.role && muted(session.role)]),
    session.mode,
    lines([mono(session.branch), muted(session.instance)]),
    when(session.started_at),
  ]);
  const aside = supervisor.last_run && muted("supervisor ran ", when(supervisor.last_run));
  const none = "No sessions. The first claim starts one.";
  const columns = ["Session", "Mission", "Mode", "Branch", "Started"];
  return card("Sessions", { count: rows.length, aside }, table(columns, rows, none));
}

function conflictsCard(conflicts) {
  const rows = conflicts.map((conflict) => [chips(conflict.branches), chips(conflict.files)]);
  const body = table(["Between", "In"], rows);
  return rows.length > 0 && card("Coming merge conflicts", { count: rows.length }, body);
}

function drawWork(status) {
  const unsent = `Writes in this clone's outbox: ${status.outbox}. \`brain sync\` sends them.`;
  return [
    status.findings.length > 0 && h("div.card", findings(status.findings)),
    status.outbox > 0 && h("div.card", empty(unsent)),
    claimsCard(status.claims.filter((claim) => claim.state !== "waiting")),
    waitsCard(status.claims.filter((claim) => claim.state === "waiting")),
    conflictsCard(status.conflicts),
    sessionsCard(status.sessions, status.supervisor),
  ];
}

function signalsCard({ signals }) {
  const item = (signal) =>
    h(
      "li",
      h("div.meta", badge(signal.type), mono(signal.about), when(signal.sent_at)),
      h("div", said(signal.message)),
      h("div.muted", who(signal.from), " → ", who(signal.to)),
    );
  const list = signals.length ? h("ul.feed", signals.map(item)) : empty("No signals.");
  return card("Signals", { count: signals.length }, list);
}

export function boardView() {
  const work = region(drawWork);
  const questions = region((status) => questionsCard(status.decisions));
  const signals = region(signalsCard, null);
  const health = healthCard();
  const element = h(
    "div.columns",
    h("div.stack", work.element, health.element),
    h("div.stack", questions.element, signals.element),
  );

  function update() {
    const status = get(`${PROJECT}/board`);
    const recent = get(`${PROJECT}/signals`, { limit: 20 });
    return Promise.all([work.show(status), questions.show(status), signals.show(recent)]);
  }

  poll(element, 3, update);
  const refresh = () => update().then(health.checkOnce);
  return { id: "board", label: "Board", element, refresh };
}
