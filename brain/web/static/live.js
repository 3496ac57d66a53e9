// Parts of the page that follow the server.

import { fill, h } from "./dom.js";
import { empty, failed } from "./parts.js";

/** Redrawn only when the reply differs, so that polling keeps the selection and the focus. */
export function region(draw, placeholder = empty("Loading…")) {
  const element = h("div.region", placeholder);
  let drawn;
  let latest;
  async function show(pending) {
    latest = pending;
    const reply = await pending;
    const text = JSON.stringify(reply);
    if (latest === pending && text !== drawn) {
      drawn = text;
      fill(element, reply.error ? failed(reply) : draw(reply));
    }
    return reply;
  }
  return { element, show };
}

/** Calls `refresh` every so often while `element` can be seen. Calls never pile up. */
export function poll(element, seconds, refresh) {
  async function turn() {
    try {
      if (!document.hidden && element.offsetParent) await refresh();
    } finally {
      setTimeout(turn, seconds * 1000);
    }
  }
  setTimeout(turn, seconds * 1000);
}
