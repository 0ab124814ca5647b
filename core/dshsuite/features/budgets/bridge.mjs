/** Holds a step for as long as the engine says. Only a step that the engine has marked is asked about. */

/**
 * Put messages at the head of the inbox, unless they are in it.
 * @param {any} agent
 * @param {any[]} messages
 */
function putBack(agent, messages) {
  try {
    const missing = messages.filter(({ id }) => !inInbox(agent, id));
    agent.inbox.splice("next-step", 0, 0, missing);
  } catch {} // The session has closed, and a throw in an abort listener would end DSH.
}

/**
 * Move the `queued` messages from the inbox into the step's own, as the user has edited or removed them.
 * @param {any} agent
 * @param {any[]} messages
 * @param {any[]} queued
 */
function takeAgain(agent, messages, queued) {
  for (const message of queued) {
    const current = inInbox(agent, message.id);
    agent.inbox.remove(message.id);
    messages.splice(messages.indexOf(message), 1, ...(current ? [current] : []));
  }
}

/**
 * @param {any} agent
 * @param {string} id
 */
const inInbox = (agent, id) => agent.inbox.nextStep.find((/** @type {any} */ each) => each.id === id);

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ engine, agents, intercept }) {
  /** @type {WeakSet<import("../../adapter/tracked.mjs").Tracked>} */
  const marked = new WeakSet();
  /** @type {WeakMap<object, {messages: any[], queued: any[]}>} A waiting step's messages, and those put back. */
  const atGate = new WeakMap();

  engine.serve("GateStep", (_data, tracked) => {
    marked.add(tracked);
  });

  intercept("agent/pre-step", async ({ agent, messages, signal }, next) => {
    const tracked = agents.get(agent.id);
    if (!tracked || !marked.delete(tracked)) return next();
    // The step has taken its messages out of the inbox, and a cancelled step drops them.
    const restore = () => putBack(agent, messages);
    signal.addEventListener("abort", restore);
    atGate.set(tracked, { messages, queued: [] });
    try {
      await tracked.flush(); // The engine reads what was spent from the log.
      await engine.askUntilAnswered("StepAtGate", tracked, {}, signal);
      if (!signal.aborted) takeAgain(agent, messages, atGate.get(tracked)?.queued ?? []);
    } finally {
      atGate.delete(tracked);
      signal.removeEventListener("abort", restore);
    }
    return signal.aborted ? { kind: "reject" } : next();
  });

  engine.serve("QueueHeldPrompt", (_data, tracked) => {
    const step = atGate.get(tracked);
    if (!step || step.queued.length) return undefined;
    step.queued = step.messages.filter((message) => message.source.kind === "user");
    putBack(tracked.agent, step.queued);
    return tracked.flush();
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
