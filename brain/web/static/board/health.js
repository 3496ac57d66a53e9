// Entry health. An audit reads every entry, so it runs only when there is cause to.

import { PROJECT, get } from "../api.js";
import { fill, h } from "../dom.js";
import { region } from "../live.js";
import { badge, button, card, empty, findings, mono, muted } from "../parts.js";
import { when } from "../time.js";

const WORST_FIRST = ["tampered", "invalid", "unverified", "reference", "trusted"];
const MOST_FINDINGS = 20;

function draw({ entries, findings: all }) {
  const tally = WORST_FIRST.map((status) => {
    const count = entries.filter((entry) => entry.status === status).length;
    return count > 0 && badge(status, `${count} ${status}`);
  });
  const errorsFirst = [...all].sort((a, b) => (b.severity === "error") - (a.severity === "error"));
  const unsealed = entries.filter((entry) => entry.status === "unverified");
  const paths = unsealed.map((entry) => h("div", mono(entry.path)));
  const more = all.length - MOST_FINDINGS;
  return [
    entries.length ? h("div.row", tally, muted("in this worktree")) : empty("No memory, skill or instruction file yet."),
    findings(errorsFirst.slice(0, MOST_FINDINGS)),
    paths.length > 0 && h("details", h("summary", "Never sealed"), paths),
    more > 0 && empty(`And ${more} more: \`brain audit\` lists them.`),
  ];
}

export function healthCard() {
  const body = region(draw, { keeps: true });
  const checked = h("span");
  let isRunning = false;

  async function check() {
    if (isRunning) return;
    isRunning = true;
    fill(checked, muted("checking…"));
    const reply = await body.show(get(`${PROJECT}/entries`));
    fill(checked, !reply.error && when(new Date().toISOString()));
    isRunning = false;
  }

  const aside = [checked, button("Check again", check)];
  return { element: card("Entry health", { aside }, body.element), check };
}
