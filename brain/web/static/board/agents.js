// Each agent, with its work and whom it waits for.

import { h } from "../dom.js";
import { badge, card, chips, counted, firstFew, keyed, lines, mono, muted } from "../parts.js";
import { said, table, who } from "../parts.js";
import { when } from "../time.js";

const MOST_SCOPES = 3;
const MOST_ROWS = 12;

export function waitsCard(waits) {
  const holder = (claim) => [
    [who(claim.session), muted(" for "), mono(claim.scope)],
    muted(claim.state === "landing" ? ", until it lands or " : ", which expires "),
    when(claim.expires_at),
  ];
  const row = (wait) =>
    keyed(wait.session + wait.scopes.join(), [
      lines([who(wait.session), wait.intent && muted(said(wait.intent))]),
      chips(wait.scopes),
      wait.behind.length ? firstFew(wait.behind.map(holder), 5, lines) : muted("the next sync"),
      when(wait.since),
    ]);
  const draw = (some) => table(["Session", "Wants", "Waits for", "Since"], some.map(row));
  return waits.length > 0 && card("Waits", { count: waits.length }, firstFew(waits, MOST_ROWS, draw));
}

export function sessionsCard({ sessions, claims, work, waits, silent, supervisor }) {
  const awaitedBy = (id) => [
    ...waits.filter((wait) => wait.session === id).flatMap((wait) => wait.behind.map((c) => c.session)),
    ...work.filter((each) => each.session === id).flatMap((each) => each.waits_for),
  ];

  function row(session) {
    const own = claims.filter((claim) => claim.session === session.id && claim.state !== "waiting");
    const more = own.length > MOST_SCOPES && muted(`of ${counted(own.length, "claim")}`);
    const duty = [session.role, session.mission].filter(Boolean).join(" of ");
    return keyed(session.id, [
      lines([who(session.id), muted(said(duty || session.mode))]),
      lines([
        said(session.intent || own.find((claim) => claim.intent)?.intent),
        own.length > 0 && [chips(own.slice(0, MOST_SCOPES).map((claim) => claim.scope)), more],
      ]),
      lines([...new Set(awaitedBy(session.id))].map(who)),
      lines([mono(session.branch), muted(said(session.instance))]),
      lines([when(session.last_active_at), silent.includes(session.id) && badge("silent")]),
    ]);
  }

  const isWaiting = (session) => awaitedBy(session.id).length > 0;
  const waitersFirst = [...sessions].sort((a, b) => isWaiting(b) - isWaiting(a));
  const columns = ["Session", "Work", "Waits for", "Branch", "Active"];
  const draw = (some) => table(columns, some.map(row), "No sessions. The first claim starts one.");
  const aside = supervisor.last_run && h("span.muted", "supervisor ran ", when(supervisor.last_run));
  return card("Sessions", { count: sessions.length, aside }, firstFew(waitersFirst, MOST_ROWS, draw));
}
