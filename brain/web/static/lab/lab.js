// The Event Lab and its five tabs.

import { h } from "../dom.js";
import { tabs } from "../tabs.js";
import { inspectorTab } from "./inspector.js";
import { registryTab } from "./registry.js";
import { scenariosTab } from "./scenarios.js";
import { streamTab } from "./stream.js";
import { validatorTab } from "./validator.js";

export function labView() {
  const open = (id) => (location.hash = `lab/${id}`);
  const inspector = inspectorTab();

  function inspect(event) {
    open(inspector.id);
    inspector.load(event);
  }

  const views = [
    registryTab(inspect),
    streamTab(inspect),
    inspector,
    validatorTab(),
    scenariosTab(),
  ];
  const { list, panels, select } = tabs("Event Lab", views, open);
  return {
    id: "lab",
    label: "Event Lab",
    element: h("div.stack.lab", list, panels),
    refresh: select,
  };
}
