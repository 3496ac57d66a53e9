// The board: first what needs a human, then the work, then who holds what.

import { PROJECT, get } from "../api.js";
import { h } from "../dom.js";
import { every, region } from "../live.js";
import { badge, card, empty, findings, firstFew, leftOut, mono, said, who } from "../parts.js";
import { when } from "../time.js";
import { sessionsCard, waitsCard } from "./agents.js";
import { drawAttention } from "./attention.js";
import { claimsCard, pathBox, sharedFilesCard } from "./claims.js";
import { healthCard } from "./health.js";
import { workCard } from "./work.js";

function drawClaims(status) {
  const unsent = `Writes in this clone's outbox: ${status.outbox}. \`brain sync\` sends them.`;
  return [
    status.findings.length > 0 && h("div.card", findings(status.findings)),
    status.outbox > 0 && h("div.card", empty(unsent)),
    waitsCard(status.waits),
    sessionsCard(status),
    sharedFilesCard(status.claims),
    claimsCard(status.claims.filter((claim) => claim.state !== "waiting")),
  ];
}

function signalsCard({ signals, more }) {
  const item = (signal) =>
    h(
      "li",
      { "data-key": signal.id },
      h("div.meta", badge(signal.type), mono(signal.about), when(signal.sent_at)),
      h("div", said(signal.message)),
      h("div.muted", who(signal.from), " → ", who(signal.to)),
    );
  const list = (some) => h("ul.feed", some.map(item));
  const body = signals.length ? firstFew(signals, 6, list) : empty("No signals.");
  return card("Signals", { count: signals.length + more }, body, leftOut(more));
}

export function boardView() {
  let [tampered, last] = [null, null];
  const quiet = { placeholder: null, keeps: true };
  const redraw = () => attention.show(last);
  const attention = region((status) => drawAttention((last = status), tampered ?? [], redraw, update), {
    keeps: true,
  });
  const work = region(workCard, quiet);
  const claims = region(drawClaims, quiet);
  const signals = region(signalsCard, quiet);
  const [path, health] = [pathBox(), healthCard()];
  const element = h(
    "div.stack",
    attention.element,
    work.element,
    h(
      "div.columns",
      h("div.stack", path.element, claims.element),
      h("div.stack", signals.element, health.element),
    ),
  );

  async function update() {
    const status = get(`${PROJECT}/board`);
    const recent = get(`${PROJECT}/signals`, { limit: 20 });
    const backlog = get(`${PROJECT}/tasks`);
    await Promise.all([attention.show(status), signals.show(recent), path.refresh()]);
    if ((await status).error) return;
    await Promise.all([claims.show(status), work.show({ ...(await status), ...(await backlog) })]);
  }

  async function lookForTampering() {
    const reply = await get(`${PROJECT}/tampering`);
    if (reply.error || JSON.stringify(reply.tampered) === JSON.stringify(tampered)) return;
    tampered = reply.tampered;
    await Promise.all([update(), health.check()]);
  }

  // Also behind another view or another tab, since the title has the count.
  every(3, update);
  every(5, lookForTampering);
  lookForTampering();
  return { id: "board", label: "Board", element, refresh: update };
}
