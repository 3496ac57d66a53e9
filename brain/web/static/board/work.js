// Each task and branch in its state, from the backlog to landed.

import { h } from "../dom.js";
import { badge, card, command, empty, firstFew, mono, muted, prose, said } from "../parts.js";
import { when } from "../time.js";

const MOST_IN_A_LANE = 5;
const LONGEST_TEXT = 140;
const LANES = {
  Backlog: ["open", "blocked", "proposed"],
  "In progress": ["working", "waiting"],
  Stopped: ["failed", "stalled"],
  Ready: ["landing", "ready"],
  Landed: ["done", "landed"],
};

/** A task and the branch that it is on are one item. */
function itemsOf({ work, landing, tasks, landed }) {
  const taskOn = (branch, isDone) =>
    tasks.find((task) => task.branch === branch && (task.state === "done") === isDone);
  const isLanding = ({ branch }) => landing.some((name) => `/${name}`.endsWith(`/${branch}`));
  const inFlight = work.map((each) => ({
    ...each,
    state: isLanding(each) ? "landing" : each.state,
    next: isLanding(each) ? null : each.next,
    task: taskOn(each.branch, false),
  }));
  const past = landed.map((each) => ({ ...each, state: "landed", task: taskOn(each.branch, true) }));
  const shown = new Set([...inFlight, ...past].map((each) => each.task));
  const others = tasks.filter((task) => !shown.has(task)).map((task) => ({ ...task, task }));
  return [...inFlight, ...past, ...others];
}

function drawItem({ branch, session, state, task, waits_for = [], reason, next, at }) {
  const text = task?.text.length > LONGEST_TEXT ? `${task.text.slice(0, LONGEST_TEXT)}…` : task?.text;
  return h(
    "li",
    { "data-key": [branch, session, task?.id].join() },
    h("div.meta", badge(state), at && when(at)),
    h("div", mono(branch ?? task.id)),
    text && h("div", said(text)),
    waits_for.length > 0 && muted("Waits for ", said(waits_for.join(", "))),
    reason && muted(prose(reason)),
    next && command(next),
  );
}

export function workCard(state) {
  const items = itemsOf(state);
  function lane([title, states]) {
    const own = items.filter((item) => states.includes(item.state));
    const list = (some) => h("ul.feed", some.map(drawItem));
    const heading = h("h3", title, own.length > 0 && h("span.count", own.length));
    return h("div.lane", { role: "group", "aria-label": title }, heading, firstFew(own, MOST_IN_A_LANE, list));
  }
  const none = empty("No task, and no branch in flight. `brain task add` adds a task.");
  return card("Work", {}, items.length ? h("div.lanes", Object.entries(LANES).map(lane)) : none);
}
