/** Agents opening and closing, and the events of their sessions. */

import { routeOf, usageOf, userMessage } from "../shapes.mjs";

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  for (const agent of ctx.agents.list()) agents.open(agent, false);

  ctx.on("agent/created", (/** @type {any} */ { agent, source }) => {
    try {
      const tracked = agents.open(agent, source !== "resume");
      engine.post({ topic: "AgentOpened", data: { ...tracked.describe(), isNew: tracked.isNew } });
    } catch {
      agents.close(agent.id); // A throw would fail its creation; untracked, it runs as stock.
    }
  });

  ctx.on("agent/disposed", (/** @type {any} */ { agent }) => {
    if (agents.close(agent.id)) engine.post({ topic: "AgentClosed", session: agent.id });
  });

  ctx.on("session/event", (/** @type {any} */ session, /** @type {any} */ { type, data, time }) => {
    const tracked = agents.get(session.id);
    if (!tracked) return;
    if (type === "model/selection") tracked.origin.pick(routeOf(data), time / 1000);
    if (type === "model/selection" || type === "plan/mode") {
      // Projections take the event in after its listeners.
      queueMicrotask(() => engine.ask("SituationChanged", tracked));
    } else if (type === "turn/end") {
      tracked.claimed = [];
      engine.tell("TurnEnded", tracked, { turn: data.turn, reason: data.reason?.kind ?? "completed" });
    } else if ((type === "assistant/message" || type === "compaction/summary") && data.usage) {
      const route = routeOf(data.message?.source ?? data);
      engine.tell("UsageReported", tracked, { route, usage: usageOf(data.usage) });
    }
  });

  ctx.on("agent/turn-stopping", async (/** @type {any} */ { agent, turn, signal }) => {
    const tracked = agents.get(agent.id);
    const text = tracked && (await engine.ask("TurnStopping", tracked, { turn }, signal));
    if (text) agent.steer(userMessage(text));
  });

  engine.serve("Deliver", ({ text, fromUser }, { agent }) => {
    agent.steer(userMessage(text, fromUser ? { kind: "user" } : undefined));
  });
}
