/** Stops turns, and lets a panel answer approvals and questions beside DSH's own client. */

import { randomUUID } from "node:crypto";
import { subagentsOf } from "../../adapter/subagents.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, intercept }) {
  /**
   * Ask both DSH's client and the engine. The first answer wins, and the other prompt is withdrawn.
   * @param {any} request
   * @param {() => any} next DSH's own way of asking.
   * @param {string} topic
   * @param {object} data
   */
  async function race(request, next, topic, data) {
    const tracked = agents.get(request.agent?.id);
    if (!tracked || !engine.wasWelcomed) return next();
    const done = new AbortController();
    const signal = AbortSignal.any([done.signal, request.signal].filter(Boolean));
    request.signal = signal; // The web client's prompt follows this signal.
    const whilePanelIsOpen = () => engine.askUntilAnswered("PanelsClosed", tracked, {}, signal);

    const theirs = (async () => next())().then(
      async (answer) => {
        if (answer === "unavailable") await whilePanelIsOpen();
        return answer;
      },
      async (error) => {
        if (error?.code === "NO_PROVIDER") await whilePanelIsOpen();
        throw error;
      },
    );
    const ours = engine.askUntilAnswered(topic, tracked, { ...data, id: randomUUID() }, signal);
    try {
      return await Promise.race([theirs, ours.then((answer) => answer ?? theirs)]);
    } finally {
      done.abort();
    }
  }

  intercept("approval/request", (request, next) => {
    const { agent, callId, toolName: tool, reason } = request;
    const given = agents.get(agent?.id)?.running.get(callId)?.arguments; // The request leaves them out.
    return race(request, next, "ApprovalAsked", { tool, reason, arguments: given });
  });

  intercept("user-questions/request", (request, next) =>
    race(request, next, "QuestionsAsked", { questions: request.questions }),
  );

  engine.serve("CancelTurn", async ({ children }, { agent }) => {
    const wasRunning = agent.status === "running";
    const cancel = () => agent.cancel({ kind: "user" }, { keepInbox: true });
    cancel();
    if (!children.length) return wasRunning;
    // The notice that a child has ended would wake its parent again.
    const stopListening = ctx.on("agent/status", (change) => {
      if (change.agent === agent && change.status === "running") cancel();
    });
    try {
      await subagentsOf(ctx).drainChildren(agent, children);
      await agent.whenIdle();
    } finally {
      stopListening();
    }
    return true;
  });
}
