// The events that a pack may bind, and who declares them.

import { get } from "../api.js";
import { h } from "../dom.js";
import { region } from "../live.js";
import { button, card, findings, mono, muted, prose, table } from "../parts.js";

const BLANKS = { text: "", number: 0, boolean: false, list: [] };

function blankEvent({ name, fields }) {
  const data = Object.entries(fields).map(([field, kind]) => [field, BLANKS[kind]]);
  return { type: name, data: Object.fromEntries(data) };
}

export function registryTab(inspect) {
  const field = ([name, kind]) => h("code", name, kind !== "text" && muted(`: ${kind}`));
  const row = (provider, event) => [
    mono(event.name),
    muted(provider),
    prose(event.summary),
    h("span.chips", Object.entries(event.fields).map(field)),
    button("Try", () => inspect(blankEvent(event))),
  ];
  const { element, show } = region((reply) => {
    const rows = reply.catalogues.flatMap((c) => c.events.map((event) => row(c.provider, event)));
    const events = table(["Event", "Provider", "When", "Fields", ""], rows);
    return card("Declared events", { count: rows.length }, findings(reply.findings), events);
  });
  const refresh = () => show(get("/api/event-lab/catalogs"));
  return { id: "registry", label: "Registry", element, refresh };
}
