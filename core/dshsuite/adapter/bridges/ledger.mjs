/** What the suite itself adds to an agent's requests, and the to-do list that a session leaves behind. */

import { OURS, routeOf, textOf } from "../shapes.mjs";

/** @import { Tracked } from "../agents.mjs" */

/** @param {import("../index.mjs").Suite} suite */
export function connect({ engine, agents }) {
  /** @type {WeakMap<Tracked, {prompt: number, added: string[]}>} The last request's size, and tools since. */
  const caches = new WeakMap();

  agents.onEvent((tracked, { type, data }) => {
    if (type === "request/header") {
      const names = data.header.tools?.map((/** @type {any} */ tool) => tool.name) ?? [];
      engine.tell("ToolsSent", tracked, { names, route: routeOf(data.header.config) });
    } else if (type === "user/message" && data.source?.kind === OURS) {
      engine.tell("NoteSent", tracked, { label: data.source.label, text: textOf(data.content) });
    } else if (type === "developer/message") {
      const additions = data.message.content.filter(
        (/** @type {any} */ block) => block.type === "tool-addition",
      );
      caches.get(tracked)?.added.push(...additions.map((/** @type {any} */ block) => block.toolName));
    } else if (type === "assistant/message" && data.usage) {
      const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = data.usage;
      const { prompt = 0, added = [] } = caches.get(tracked) ?? {};
      const tokens = Math.min(prompt - cacheReadTokens, inputTokens + cacheWriteTokens);
      if (added.length && tokens > 0) engine.tell("CacheMissed", tracked, { added, tokens });
      caches.set(tracked, { prompt: inputTokens + cacheReadTokens + cacheWriteTokens, added: [] });
    } else if (type === "todo/write") {
      engine.tell("TodosWritten", tracked, { todos: data.todos });
    }
  });
}
