// Made-up situations: trying one, saving it, and replaying those that are saved.

import { LAB, get, post } from "../api.js";
import { h } from "../dom.js";
import { region } from "../live.js";
import {
  badge,
  button,
  card,
  chips,
  empty,
  facts,
  findings,
  lines,
  mono,
  muted,
  table,
} from "../parts.js";
import { editor, pretty } from "./editor.js";

const EXAMPLE = {
  description: "A change with no document behind it",
  changes: { "src/app.py": "modified" },
  documents: {},
  answers: {},
  events: [],
};

function drawOutcome(outcome) {
  const gates = Object.entries(outcome.gates).map(([name, state]) => [mono(name), badge(state)]);
  return [
    findings(outcome.findings),
    facts([
      ["Saved as", mono(outcome.path)],
      ["Stage", mono(outcome.mode)],
      ["The change", badge(outcome.lands ? "lands" : "cannot land")],
      ["Fires", outcome.bindings.length ? chips(outcome.bindings) : muted("no binding")],
      ["Effects", outcome.effects.length && lines(outcome.effects)],
    ]),
    table(["Gate", "State"], gates),
  ];
}

export function scenariosTab() {
  const outcome = region(drawOutcome, { placeholder: empty("A dry run changes nothing.") });
  const saved = region(drawSaved);
  const replay = () => saved.show(get(`${LAB}/scenarios`));
  const dryRun = (text) => outcome.show(post(`${LAB}/scenarios/dry-run`, text));
  const input = editor("Scenario as JSON", EXAMPLE, () => dryRun(input.value));
  const name = h("input", { "aria-label": "Scenario name", placeholder: "name", required: "" });

  let opened;

  function open(each) {
    [opened, name.value, input.value] = [each, each.name, pretty(each.scenario)];
    input.focus();
  }

  async function save(event) {
    event.preventDefault();
    const query = { name: name.value.trim() };
    if (query.name === opened?.name) [query.replace, query.version] = [true, opened.version];
    const reply = await outcome.show(post(`${LAB}/scenarios`, input.value, query));
    if (!reply.error) opened = { name: query.name, version: reply.version };
    await replay();
  }

  function drawSaved(reply) {
    const rows = reply.scenarios.map((each) => [
      lines([mono(each.name), each.description && muted(each.description)]),
      badge(each.ok ? "pass" : "fail"),
      button("Run", () => dryRun(JSON.stringify(each.name))),
      each.version ? button("Open", () => open(each)) : muted("Mend its file"),
    ]);
    return [
      table(["Scenario", "Result", "", ""], rows, "None is saved yet."),
      findings(reply.findings),
    ];
  }

  const actions = h(
    "div.row",
    button("Dry run", () => dryRun(input.value)),
    h("form", { submit: save }, name, h("button", "Save")),
  );
  const element = h(
    "div.columns.even",
    h(
      "div.stack",
      card("Scenario", {}, input, actions),
      card("Saved scenarios", { aside: button("Replay all", replay) }, saved.element),
    ),
    card("Outcome", {}, outcome.element),
  );
  return { id: "scenarios", label: "Scenarios", element, refresh: replay };
}
