/** Tells graded runs of the user's queued messages, and adds their guides again after a compaction. */

import { noteMessage } from "../../adapter/shapes.mjs";
import { serveAudit } from "./bridge/audit.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
function trackConversation({ ctx, engine, agents, intercept }) {
  /** @type {WeakSet<object>} */
  const compacted = new WeakSet();

  ctx.on("agent/inbox/inserted", ({ agent, message }) => {
    const tracked = agents.get(agent.id);
    if (tracked && message.source.kind === "user") engine.tell("MessageQueued", tracked, { id: message.id });
  });

  agents.onEvent((tracked, { type }) => {
    if (type === "compaction/summary") compacted.add(tracked);
  });

  intercept(
    "agent/pre-step",
    async ({ agent, signal }, next) => {
      const decision = await next();
      const tracked = agents.get(agent.id);
      if (decision.kind !== "enter" || !tracked || !compacted.delete(tracked)) return decision;
      /** @type {{label: string, text: string}[]} */
      const notes = (await engine.ask("GuidesAfterCompaction", tracked, {}, signal)) ?? [];
      return { ...decision, messages: [...decision.messages, ...notes.map(noteMessage)] };
    },
    { prepend: false },
  );
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  trackConversation(suite);
  serveAudit(suite);
}
