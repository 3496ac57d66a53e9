// The events of this branch's change, then the ledger's.

import { LAB, get } from "../api.js";
import { poll, region } from "../live.js";
import { badge, button, card, findings, leftOut, mono, table } from "../parts.js";
import { when } from "../time.js";

const MOST_COUNTED = 1000;

/** A branch's events are stamped with the time of asking, which would redraw on every poll. */
async function read() {
  const reply = await get(`${LAB}/stream`);
  for (const event of reply.events ?? []) if (event.source === "branch") event.at = null;
  return reply;
}

export function streamTab(inspect) {
  const row = ({ at, type, summary, data }) => [
    at ? when(at) : badge("branch", "this branch"),
    mono(type),
    summary,
    button("Inspect", () => inspect({ type, data })),
  ];
  const { element, show } = region((reply) => {
    const none = "No event yet. Claims, signals and this branch's commits appear here.";
    const events = table(["When", "Event", "What", ""], reply.events.map(row), none);
    return card(
      "Observed events",
      { count: reply.events.length },
      findings(reply.findings),
      events,
      leftOut(reply.more, reply.more >= MOST_COUNTED),
    );
  });
  const refresh = () => show(read());
  poll(element, 5, refresh);
  return { id: "stream", label: "Stream", element, refresh };
}
