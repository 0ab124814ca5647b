/** Sends each request where the engine says, or else to its origin, and asks what to do when one fails. */

import { importFromDsh } from "../../adapter/packages.mjs";
import { configOf, failureOf, routeOf } from "../../adapter/shapes.mjs";
import { watchChildRoutes } from "./bridge/children.mjs";
import { serveCallHistory } from "./bridge/history.mjs";
import { keepPickerOnOrigin } from "./bridge/picker.mjs";
import { interceptStreams } from "./bridge/streams.mjs";
import { restoreModelsOnUninstall } from "./bridge/uninstall.mjs";

/** @import { Listener } from "../../adapter/safety.mjs" */

/** @param {import("../../adapter/index.mjs").Suite} suite */
function routeRequests({ ctx, engine, agents, intercept }) {
  intercept("agent/request", async ({ agent, turn, step, signal }, next) => {
    const proposed = await next();
    const tracked = agents.get(agent.id);
    if (!tracked) return proposed;
    const { origin } = tracked;
    origin.observe(routeOf(proposed));
    const route = await engine.ask("RouteRequest", tracked, { turn, step }, signal);
    if (route) origin.markRerouted();
    if (!origin.rerouted) return proposed;
    // An effort belongs to its model: carried over to another, it can end the turn.
    const { reasoningEffort: _effort, ...controls } = proposed;
    return { ...controls, ...configOf(route ?? origin.choice.route) };
  });

  // Not through `intercept`, which would swallow the reworded failure.
  ctx.on(
    "agent/request-error",
    async ({ agent, failure, signal }, next) => {
      const tracked = agents.get(agent.id);
      if (!tracked || signal.aborted) return next();
      /** @param {boolean} isFinal */
      const ask = (isFinal) =>
        engine.ask("RequestFailed", tracked, { failure: failureOf(failure), isFinal }, signal);
      if ((await ask(false))?.retry) return { kind: "retry" };
      const action = await next();
      if (action?.kind === "retry" || signal.aborted) return action;
      const recovery = await ask(true);
      if (recovery?.retry) return { kind: "retry" };
      if (!recovery?.error) return action;
      // DSH is about to throw this very failure, and offers no other way to reword it.
      const llm = await importFromDsh(ctx, "dsh-llm");
      if (llm?.LlmError) throw new llm.LlmError(recovery.error, failure.code, failure);
      return action;
    },
    { prepend: true },
  );

  engine.serve("StartPlanMode", (_data, { agent, planMode }) => planMode?.set(agent, true) ?? "unavailable");
}

/** @param {any} message */
const isModelNotice = (message) => message.source.kind === "model-selection";

/**
 * DSH tells the model of every change of model as if the user had made it. Drop that notice where we did.
 * @param {import("../../adapter/index.mjs").Suite} suite
 */
function dropModelNotices({ engine, agents, intercept }) {
  agents.each("model notices", (tracked) => {
    /** @type {Listener} */
    const drop = async ({ signal }, next) => {
      const decision = await next();
      if (decision.kind !== "enter" || !decision.messages.some(isModelNotice)) return decision;
      const question = { wasRerouted: tracked.origin.rerouted };
      if (!(await engine.ask("IsOurModelChange", tracked, question, signal))) return decision;
      const messages = decision.messages.filter((/** @type {any} */ message) => !isModelNotice(message));
      return { ...decision, messages };
    };
    // Only a listener on the agent itself gets outside the one that adds the notice.
    intercept("agent/pre-step", drop, { on: tracked });
  });
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  routeRequests(suite);
  dropModelNotices(suite);
  watchChildRoutes(suite);
  serveCallHistory(suite);
  keepPickerOnOrigin(suite);
  interceptStreams(suite);
  restoreModelsOnUninstall(suite);
}
