// The modes on a rail, and under each the gates that lead out of it.

import { h } from "./dom.js";
import { muted, toneOf } from "./parts.js";

export function drawFlowmap({ flowmap, gates, merge }) {
  const gate = (name) => {
    const { state, evidence } = gates.find((each) => each.id === name);
    const label = [h("span.mono", name), h("span.state", state)];
    return h(`li.gate.${toneOf(state)}`, { title: evidence.join("\n") }, label);
  };
  const exit = (step) =>
    h(
      "div.exit",
      muted(`to ${step.to}`, !step.gates.length && ", always"),
      h("ul", step.gates.map(gate)),
    );
  const stop = (mode, at) => {
    // A pack's modes are a graph: the rail joins neighbours only where a transition does.
    const isJoined = mode.transitions.some((step) => step.to === flowmap[at + 1]?.id);
    const note = mode.state === "current" ? "current" : mode.final && "final";
    return h(
      `li.mode.${mode.state}${isJoined ? ".joined" : ""}`,
      mode.state === "current" ? { "aria-current": "step" } : {},
      h("div.name", h("strong", mode.id), note && muted(note)),
      mode.transitions.map(exit),
    );
  };
  return [
    h("ol.flowmap", flowmap.map(stop)),
    merge.length > 0 && h("div.merge", muted("To land a change"), h("ul", merge.map(gate))),
  ];
}
