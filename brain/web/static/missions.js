// Mission Control: where one mission stands, and what holds it back.

import { PROJECT, get } from "./api.js";
import { fill, h } from "./dom.js";
import { drawFlowmap, gateBadge, gateChip } from "./flowmap.js";
import { poll, region } from "./live.js";
import { packetCard } from "./packet.js";
import {
  badge,
  blank,
  card,
  chips,
  facts,
  findings,
  keyed,
  lines,
  mono,
  muted,
  prose,
  said,
  table,
  who,
} from "./parts.js";

function blockersCard({ gates, blockers, next_documents }) {
  const rows = gates
    .filter((gate) => blockers.includes(gate.id))
    .map((gate) => [
      mono(gate.id),
      gateBadge(gate),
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
  const row = (task) =>
    keyed(task.id, [
      lines([mono(task.id), ...task.scopes.map((scope) => muted(mono(scope)))]),
      lines([badge(task.progress), task.session && who(task.session), mono(task.branch)]),
      lines([
        task.merge.length > 0 && h("ul.gates", task.merge.map(gateChip)),
        task.next && prose(task.next),
      ]),
    ]);
  const none = "No tasks. `brain mission add task` writes one.";
  const body = table(["Task", "State", "Next"], tasks.map(row), none);
  return card("Tasks", { count: tasks.length }, body);
}

function gatesCard({ gates, flowmap, digest, tasks }) {
  const forStages = flowmap.flatMap((stage) => stage.transitions).flatMap((step) => step.gates);
  const hasChange = digest || tasks.some((task) => task.branch);
  const rows = gates
    .filter((gate) => hasChange || forStages.includes(gate.id))
    .map((gate) => keyed(gate.id, [mono(gate.id), gateBadge(gate), muted(lines(gate.evidence))]));
  const body = table(["Gate", "State", "Evidence"], rows, "The pack has no gates.");
  return card("Gates", { count: rows.length }, body);
}

function drawStanding(standing) {
  const { pack, pack_source, draft, source, lands, next } = standing;
  return [
    findings(standing.findings),
    h(
      "div.row",
      muted("Pack ", mono(pack), " from ", said(pack_source), "; documents from ", said(source)),
      draft && badge("draft", "draft: it blocks nothing"),
      lands !== null && badge(lands ? "lands" : "cannot land", lands ? "may land" : "cannot land"),
    ),
    drawFlowmap(standing),
    next && h("div.row", h("strong", "Next"), h("span", prose(next))),
  ];
}

export function missionsView() {
  const choose = () => (location.hash = `missions/${encodeURIComponent(picker.value)}`);
  const picker = h("select", { "aria-label": "Mission", change: choose });
  const flowmap = region(drawStanding, { keeps: true });
  const drawDetails = (standing) => [tasksCard, blockersCard, gatesCard].map((of) => of(standing));
  const details = region(drawDetails, { placeholder: null, keeps: true });
  const packet = packetCard(() => picker.value);
  const columns = h("div.columns", details.element, packet.element);
  const mission = h("div.stack", card("Flowmap", { aside: picker }, flowmap.element), columns);
  const list = region(drawList, { keeps: true });
  let wanted;

  function drawList({ missions }) {
    if (!missions.length) return blank("no mission yet", "`brain mission new` starts one.");
    const busiest = missions.reduce((best, each) => (each.sessions > best.sessions ? each : best));
    wanted = (missions.find((each) => each.id === wanted) ?? busiest).id;
    const options = missions.map(({ id }) => h("option", { value: id, "data-key": id }, id));
    fill(picker, options).value = wanted;
    return mission;
  }

  async function update() {
    const { missions } = await list.show(get(`${PROJECT}/missions`));
    if (!missions?.length) return;
    const pending = get(`${PROJECT}/mission-control/flowmap`, { mission: picker.value });
    await Promise.all([flowmap.show(pending), details.show(pending), packet.refresh()]);
  }

  function refresh(named) {
    if (named) wanted = decodeURIComponent(named);
    else if (wanted) history.replaceState(null, "", `#missions/${encodeURIComponent(wanted)}`);
    return update();
  }

  poll(list.element, 5, update);
  return { id: "missions", label: "Mission Control", element: list.element, refresh };
}
