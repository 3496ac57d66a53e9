// What is wrong with the work tree's pack.

import { LAB, get } from "../api.js";
import { h } from "../dom.js";
import { region } from "../live.js";
import { badge, blank, button, card, counted, empty, findings, mono, muted } from "../parts.js";

function draw({ ok, pack, checked, findings: all }) {
  if (!pack) return all.map((finding) => blank(finding.message, finding.hint));
  const amounts = Object.entries(checked).map(([noun, count]) => counted(count, noun.slice(0, -1)));
  return [
    h("div.row", badge(ok ? "valid" : "invalid"), mono(pack), muted("in this work tree: ", amounts.join(" · "))),
    findings(all) || empty("No findings."),
  ];
}

export function validatorTab() {
  const result = region(draw);
  const refresh = () => result.show(get(`${LAB}/pack-validator`, { strict: strict.checked }));
  const strict = h("input", { type: "checkbox", change: refresh });
  const aside = [h("label", strict, "Strict"), button("Validate again", refresh)];
  const element = card("Pack", { aside }, result.element);
  return { id: "validator", label: "Validator", element, refresh };
}
