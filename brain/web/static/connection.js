// Whether what the page shows is current, and if not, why.

import { PROJECT, get } from "./api.js";
import { fill, h } from "./dom.js";
import { poll } from "./live.js";
import { badge, findings, muted } from "./parts.js";
import { when } from "./time.js";

function summary({ error, state, remote, fetched_at }) {
  if (error) return badge("stopped", "disconnected");
  if (state === "local") return [muted("no remote"), badge(state)];
  const fetched = state === "offline" && fetched_at && [", fetched ", when(fetched_at)];
  return [muted(remote, fetched), badge(state)];
}

export function watchConnection(indicator, banner) {
  let told;
  async function refresh() {
    const reply = await get(`${PROJECT}/remote`);
    fill(indicator, summary(reply));
    const trouble = JSON.stringify(reply.findings);
    if (trouble === told) return; // a screen reader would announce it again
    told = trouble;
    const note = !reply.error && h("p.empty", "Showing this clone's last copy of the ledger.");
    fill(banner, reply.findings.length > 0 && h("div.card", findings(reply.findings), note));
  }
  refresh();
  poll(indicator, 2, refresh);
}
