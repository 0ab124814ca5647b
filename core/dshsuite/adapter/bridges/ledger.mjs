/** What the suite itself adds to an agent's requests, and the to-do list that a session leaves behind. */

import { OURS, routeOf, textOf } from "../shapes.mjs";

/** @import { Tracked } from "../tracked.mjs" */

const PERSONA = "persona";

/**
 * @typedef {object} Prefix What the provider may have cached of an agent's last request.
 * @property {number} tokens
 * @property {string[]} tools
 * @property {string} persona Ours; empty with DSH's own.
 * @property {Set<string>} changes Since that request: the names of new tools, and `PERSONA`.
 */

/** @param {import("../index.mjs").Suite} suite */
export function connect({ engine, agents }) {
  /** @type {WeakMap<Tracked, Prefix>} */
  const prefixes = new WeakMap();

  agents.each("ledger", (tracked) => {
    prefixes.set(tracked, { tokens: 0, tools: [], persona: "", changes: new Set() });
  });

  agents.onEvent((tracked, { type, data, surfaceOp }) => {
    const prefix = prefixes.get(tracked);
    if (!prefix) return;
    if (type === "step/start") {
      const persona = tracked.plan?.persona ?? "";
      if (persona !== prefix.persona) prefix.changes.add(PERSONA);
      prefix.persona = persona;
    } else if (type === "request/header") {
      const names = data.header.tools?.map((/** @type {any} */ tool) => tool.name) ?? [];
      for (const name of names) if (!prefix.tools.includes(name)) prefix.changes.add(name);
      prefix.tools = names;
      engine.tell("ToolsSent", tracked, { names, route: routeOf(data.header.config) });
    } else if (type === "user/message" && data.source?.kind === OURS) {
      engine.tell("NoteSent", tracked, { label: data.source.label, text: textOf(data.content) });
    } else if (type === "system/message" && surfaceOp === "append") {
      // Some models keep their cache, and get the whole prompt once more.
      if (prefix.tokens && prefix.changes.delete(PERSONA))
        engine.tell("NoteSent", tracked, { label: PERSONA, text: textOf(data.message.content) });
    } else if (type === "assistant/message" && data.usage) {
      const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = data.usage;
      const tokens = Math.min(prefix.tokens - cacheReadTokens, inputTokens + cacheWriteTokens);
      const causes = [...prefix.changes];
      if (causes.length && tokens > 0) engine.tell("CacheMissed", tracked, { causes, tokens });
      prefix.tokens = inputTokens + cacheReadTokens + cacheWriteTokens;
      prefix.changes.clear();
    } else if (type === "todo/write") {
      engine.tell("TodosWritten", tracked, { todos: data.todos });
    }
  });
}
