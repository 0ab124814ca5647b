/** Holds a step for as long as the engine says. Only a step that the engine has marked is asked about. */

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ engine, agents, intercept }) {
  /** @type {WeakSet<import("../../adapter/tracked.mjs").Tracked>} */
  const marked = new WeakSet();

  engine.serve("GateStep", (_data, tracked) => {
    marked.add(tracked);
  });

  intercept("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const tracked = agents.get(agent.id);
    if (!tracked || !marked.delete(tracked)) return next();
    // The step has taken its messages out of the inbox, and a cancelled step drops them.
    const putBack = () => {
      try {
        agent.inbox.splice("next-step", 0, 0, messages);
      } catch {} // The session has closed, and a throw in an abort listener would end DSH.
    };
    signal.addEventListener("abort", putBack);
    try {
      await tracked.flush(); // The engine reads what was spent from the log.
      await engine.askUntilAnswered("StepAtGate", tracked, {}, signal);
    } finally {
      signal.removeEventListener("abort", putBack);
    }
    return signal.aborted ? { kind: "reject" } : next();
  });

  engine.serve("FlushLog", (_data, tracked) => tracked.flush());

  engine.serve("StartKeptTurn", (_data, { agent }) => {
    const kept = agent.inbox.nextStep;
    const prompted = kept.some((/** @type {any} */ message) => message.source.kind === "user");
    if (agent.status !== "idle" || !prompted) return;
    // Only the arrival of a message wakes an agent.
    agent.inbox.remove(kept.at(-1).id);
    agent.steer(kept.at(-1));
  });
}
