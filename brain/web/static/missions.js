// Mission Control: where one mission stands, and what holds it back.

import { PROJECT, get } from "./api.js";
import { fill, h } from "./dom.js";
import { drawFlowmap } from "./flowmap.js";
import { poll, region } from "./live.js";
import { packetCard } from "./packet.js";
import {
  badge,
  blank,
  card,
  chips,
  facts,
  findings,
  lines,
  mono,
  muted,
  prose,
  table,
} from "./parts.js";

function blockersCard({ gates, blockers, next_documents }) {
  const rows = gates
    .filter((gate) => blockers.includes(gate.id))
    .map((gate) => [
      mono(gate.id),
      badge(gate.state),
      lines([...gate.evidence, gate.next && muted(prose(gate.next))]),
    ]);
  const paths = next_documents.map((each) => each.path);
  return card(
    "Blockers",
    { count: rows.length },
    table(["Gate", "State", "Why"], rows, "Nothing blocks this mission."),
    paths.length > 0 && facts([["Next documents", chips(paths)]]),
  );
}

function tasksCard({ tasks }) {
  const rows = tasks.map((t) => [
    mono(t.id),
    badge(t.state),
    chips(t.scopes),
    t.waits_for.join(", "),
  ]);
  const none = "No tasks. `brain mission add task` writes one.";
  return card(
    "Tasks",
    { count: rows.length },
    table(["Task", "State", "Scope", "Waits for"], rows, none),
  );
}

function gatesCard({ gates }) {
  const rows = gates.map((gate) => [mono(gate.id), badge(gate.state), muted(lines(gate.evidence))]);
  const body = table(["Gate", "State", "Evidence"], rows, "The pack has no gates.");
  return card("Gates", { count: rows.length }, body);
}

export function missionsView() {
  const picker = h("select", { "aria-label": "Mission", change: () => showMission(true) });
  const flowmap = region((standing) => [findings(standing.findings), drawFlowmap(standing)]);
  const details = region((s) => [blockersCard(s), tasksCard(s), gatesCard(s)], null);
  const packet = packetCard(() => picker.value);
  const columns = h("div.columns", details.element, packet.element);
  const mission = h("div.stack", card("Flowmap", { aside: picker }, flowmap.element), columns);
  const list = region(drawList);
  let lastStanding;

  function drawList({ missions }) {
    if (!missions.length) return blank("no mission yet", "`brain mission new` starts one.");
    const busiest = missions.reduce((best, each) => (each.sessions > best.sessions ? each : best));
    const chosen = missions.find((each) => each.id === picker.value) ?? busiest;
    fill(
      picker,
      missions.map(({ id }) => h("option", { value: id }, id)),
    ).value = chosen.id;
    return mission;
  }

  // A packet searches the entries, so a poll compiles it again only if the mission has moved.
  async function showMission(isAskedFor) {
    const pending = get(`${PROJECT}/mission-control/flowmap`, { mission: picker.value });
    const [standing] = await Promise.all([flowmap.show(pending), details.show(pending)]);
    columns.hidden = Boolean(standing.error);
    const hasMoved = JSON.stringify(standing) !== lastStanding;
    lastStanding = JSON.stringify(standing);
    if (!standing.error && (isAskedFor || hasMoved)) await packet.refresh();
  }

  async function update(isAskedFor) {
    const reply = await list.show(get(`${PROJECT}/missions`));
    if (reply.missions?.length && picker.value) await showMission(isAskedFor);
  }

  poll(list.element, 5, () => update(false));
  return {
    id: "missions",
    label: "Mission Control",
    element: list.element,
    refresh: () => update(true),
  };
}
