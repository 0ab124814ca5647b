/** Sends each request where the engine says, or else to its origin, and asks what to do when one fails. */

import { configOf, failureOf, routeOf, sameModel } from "../../adapter/shapes.mjs";
import { watchChildRoutes } from "./bridge/children.mjs";
import { serveCallHistory } from "./bridge/history.mjs";
import { keepPickerOnOrigin } from "./bridge/picker.mjs";
import { interceptStreams } from "./bridge/streams.mjs";
import { restoreModelsOnUninstall } from "./bridge/uninstall.mjs";

/** No longer than a request then takes to reach the wire, so a saved setting loses no race that it would win. */
const SETTLED_MS = 10;

/** @param {import("../../adapter/index.mjs").Suite} suite */
function routeRequests({ ctx, engine, agents, intercept }) {
  /**
   * @param {import("../../adapter/tracked.mjs").Tracked} tracked
   * @param {{turn: number, step: number}} request
   * @param {AbortSignal} signal
   */
  function routeFor(tracked, request, signal) {
    const { settled, origin } = tracked;
    tracked.settled = undefined;
    const isFresh = settled && performance.now() - settled.at < SETTLED_MS;
    if (!isFresh || request.step === 1 || !sameModel(settled.origin, origin.choice.route)) {
      return engine.ask("RouteRequest", tracked, request, signal);
    }
    engine.tellSoon("RouteRequest", tracked, { ...request, settled: true });
    return settled.route;
  }

  intercept(
    "agent/request",
    async (/** @type {any} */ { agent, turn, step, signal }, /** @type {() => any} */ next) => {
      const proposed = await next();
      const tracked = agents.get(agent.id);
      if (!tracked) return proposed;
      const { origin } = tracked;
      origin.observe(routeOf(proposed));
      const route = await routeFor(tracked, { turn, step }, signal);
      if (route) origin.markRerouted();
      if (!origin.rerouted) return proposed;
      // An effort belongs to its model: carried over to another, it can end the turn.
      const { reasoningEffort: _effort, ...controls } = proposed;
      return { ...controls, ...configOf(route ?? origin.choice.route) };
    },
  );

  // Not through `intercept`, which would swallow the reworded failure.
  ctx.on(
    "agent/request-error",
    async (/** @type {any} */ { agent, failure, signal }, /** @type {() => any} */ next) => {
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
      const llm = await ctx
        .get("loader")
        ?.import("@deepseek-ai/dsh-llm")
        .catch(() => {});
      if (llm?.LlmError) throw new llm.LlmError(recovery.error, failure.code, failure);
      return action;
    },
    { prepend: true },
  );

  agents.onEvent((tracked, { type }) => {
    if (type === "compaction/summary") engine.tell("HistorySummarised", tracked);
  });

  engine.serve("StartPlanMode", (_data, { agent, planMode }) => planMode?.set(agent, true) ?? "unavailable");
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  routeRequests(suite);
  watchChildRoutes(suite);
  serveCallHistory(suite);
  keepPickerOnOrigin(suite);
  interceptStreams(suite);
  restoreModelsOnUninstall(suite);
}
