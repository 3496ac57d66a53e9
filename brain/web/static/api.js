// Calling the server. A call never throws: a failure is a reply that has `error`.

export const PROJECT = "/api/projects/local";
export const LAB = `${PROJECT}/event-lab`;

const token = takeToken();

/** Out of the address bar, so that it is not copied or bookmarked; kept for a reload. */
function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname + location.hash);
    return sessionStorage.getItem("token") ?? "";
  } catch {
    return given ?? ""; // storage is blocked, so it stays in the address
  }
}

function failure(code, message, hint) {
  const error = { code, severity: "error", message, hint };
  return { ok: false, error, findings: [error] };
}

async function send(path, options) {
  try {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    return await (await fetch(path, { ...options, headers })).json();
  } catch {
    const hint = "Run `brain ui` again, and open the address that it prints.";
    return failure("no-server", "the server does not answer", hint);
  }
}

export const get = (path, query = {}) => send(`${path}?${new URLSearchParams(query)}`);

/** `body` is JSON text, as it was typed: the server says what is wrong with it. */
export const post = (path, body, query = {}) =>
  send(`${path}?${new URLSearchParams(query)}`, { method: "POST", body });
