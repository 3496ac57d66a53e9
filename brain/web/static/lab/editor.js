// A box for JSON, which Ctrl+Enter submits.

import { h } from "../dom.js";

export const pretty = (value) => JSON.stringify(value, null, 2);

export function editor(label, example, submit) {
  function keydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  }
  const attributes = { "aria-label": label, rows: 12, spellcheck: "false", keydown };
  return h("textarea", attributes, pretty(example));
}
