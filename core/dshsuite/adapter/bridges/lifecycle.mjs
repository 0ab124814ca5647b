/** Tells the engine when agents open and close, and lets it continue a turn or start one. */

import { textOf, userMessage } from "../shapes.mjs";

/**
 * Whether an agent has had a turn. For a DSH that does not say whether it was resumed.
 * @param {any} agent
 */
const hasRun = (agent) =>
  agent.session.ownEvents().some((/** @type {any} */ { type }) => type === "turn/start");

/** @param {any} session */
function lastReplyOf(session) {
  for (let seq = session.seq - 1; seq >= 0; seq--) {
    const { type, data } = session.eventAt(seq) ?? {};
    if (type === "assistant/message") return textOf(data.message.content);
  }
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, note, gaps }) {
  /**
   * Run `open`. If it throws, the agent is still created, and runs as in stock DSH.
   * @param {any} agent
   * @param {() => unknown} open
   */
  function track(agent, open) {
    try {
      open();
    } catch (error) {
      note.reportMissing("sessions", error);
      gaps.extend(agent.id, error);
    }
  }

  for (const agent of ctx.agents.list()) track(agent, () => agents.open(agent, false));

  ctx.on("agent/created", ({ agent, source }) => {
    track(agent, () => {
      const tracked = agents.open(agent, source ? source !== "resume" : !hasRun(agent));
      const arrival = { isNew: tracked.isNew, startedAs: agents.startedAs.get(tracked) };
      engine.post({ topic: "AgentOpened", data: { ...tracked.describe(), ...arrival } });
    });
  });

  ctx.on("agent/disposed", ({ agent }) => {
    gaps.end(agent.id);
    if (agents.close(agent.id)) engine.post({ topic: "AgentClosed", session: agent.id });
  });

  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    const tracked = agents.get(agent.id);
    const stop = { reply: lastReplyOf(agent.session) };
    const text = tracked && (await engine.ask("TurnStopping", tracked, stop, signal));
    if (text) agent.steer(userMessage(text));
  });

  engine.serve("RecentPrompts", ({ count }, tracked) =>
    (agents.get(tracked.root) ?? tracked).agent.session
      .snapshotEvents()
      .filter((/** @type {any} */ { type, data }) => type === "user/message" && data.source?.kind === "user")
      .slice(-count)
      .map((/** @type {any} */ { data }) => textOf(data.content)),
  );

  engine.serve("Deliver", ({ text, fromUser }, { agent }) => {
    agent.steer(userMessage(text, fromUser ? { kind: "user" } : undefined));
  });
}
