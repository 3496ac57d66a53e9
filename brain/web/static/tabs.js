// Tabs that follow the ARIA pattern: arrows, Home and End move among them.

import { h } from "./dom.js";

/** Each view is { id, label, element, refresh }. `onChoice` hears of the user's choices. */
export function tabs(label, views, onChoice) {
  const buttons = views.map(({ id, label: text }) => {
    const roles = { id: `tab-${id}`, role: "tab", "aria-controls": `panel-${id}` };
    return h("button", { ...roles, type: "button", click: () => onChoice(id) }, text);
  });
  const panels = views.map(({ id, element }) =>
    h("div", { id: `panel-${id}`, role: "tabpanel", "aria-labelledby": `tab-${id}` }, element),
  );

  function keydown(event) {
    const at = buttons.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons.at(to % views.length).focus();
    onChoice(views.at(to % views.length).id);
  }

  function select(id, ...rest) {
    const chosen = views.find((view) => view.id === id) ?? views[0];
    views.forEach((view, at) => {
      buttons[at].setAttribute("aria-selected", view === chosen);
      buttons[at].tabIndex = view === chosen ? 0 : -1;
      panels[at].hidden = view !== chosen;
    });
    chosen.refresh(...rest);
  }

  const list = h("div.tabs", { role: "tablist", "aria-label": label, keydown }, buttons);
  return { list, panels, select };
}
