// Written by `brain agent install opencode`, which replaces it. It passes events to git-brain.
import { spawn } from "node:child_process";

const DENIED = 2;
const JUDGED = ["edit", "multiedit", "write", "patch", "apply_patch", "bash"];

function hook(event) {
  return new Promise((resolve) => {
    const brain = spawn("brain", ["agent", "hook", "opencode"], {
      cwd: event.cwd,
    });
    const answer = { out: "", err: "" };
    brain.stdout.setEncoding("utf8").on("data", (text) => (answer.out += text));
    brain.stderr.setEncoding("utf8").on("data", (text) => (answer.err += text));
    brain.on("error", () => resolve(answer)); // without git-brain, nothing is stopped
    brain.on("close", (code) => resolve({ ...answer, code }));
    brain.stdin.on("error", () => {}).end(JSON.stringify(event));
  });
}

export const GitBrain = async ({ directory }) => {
  const parents = new Map();
  const briefings = new Map();
  const fresh = new Set();
  const pending = new Set();

  const topOf = (id) => (parents.has(id) ? topOf(parents.get(id)) : id);

  function send(name, id, fields = {}) {
    const agent = {
      session_id: topOf(id),
      agent_id: parents.has(id) ? id : undefined,
    };
    const answer = hook({
      hook_event_name: name,
      cwd: directory,
      ...agent,
      ...fields,
    });
    pending.add(answer);
    return answer.finally(() => pending.delete(answer));
  }

  function briefing(id) {
    const source = fresh.has(id) ? "startup" : "resume";
    if (!briefings.has(id))
      briefings.set(id, send("SessionStart", id, { source }));
    return briefings.get(id);
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") {
        const { id, parentID } = properties.info;
        parentID ? parents.set(id, parentID) : fresh.add(id);
      } else if (type === "session.idle") {
        const id = properties.sessionID;
        await send(parents.has(id) ? "SubagentStop" : "Stop", id);
      }
    },
    async "experimental.chat.system.transform"({ sessionID }, output) {
      const told = sessionID && (await briefing(topOf(sessionID))).out;
      if (told) output.system.push(told);
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!JUDGED.includes(tool)) return;
      const answer = await send("PreToolUse", sessionID, {
        tool_name: tool,
        tool_input: args,
      });
      if (answer.code === DENIED) throw new Error(answer.err);
    },
    async "tool.execute.after"({ tool, sessionID }, result) {
      const told = (await send("PostToolUse", sessionID, { tool_name: tool }))
        .out;
      if (told && Array.isArray(result.content))
        result.content.push({ type: "text", text: told });
      else if (told) result.output += `\n\n${told}`;
    },
    async dispose() {
      await Promise.all(pending);
      for (const id of briefings.keys())
        await send("SessionEnd", id, { reason: "other" });
    },
  };
};
