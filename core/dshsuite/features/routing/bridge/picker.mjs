/**
 * Makes DSH go on treating a session's own model as its model. The model picker, the check for pasted
 * images and a resume without us all read the last request header, which a reroute changes.
 */

import { configOf } from "../../../adapter/shapes.mjs";

/** @import { Tracked } from "../../../adapter/tracked.mjs" */

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function keepPickerOnOrigin({ ctx, agents, note, intercept }) {
  /**
   * Log a header that names the session's own route. No request follows from it.
   * @param {Tracked} tracked
   */
  function restoreHeader(tracked) {
    // Outside a turn, a header makes the log unreadable.
    if (!tracked.isInTurn || !tracked.origin.differsFromHeader) return;
    const { session } = tracked.agent;
    const { config, adapterDefaults, tools } = session.requestHeader();
    const { reasoningEffort: _effort, ...controls } = config;
    if (adapterDefaults?.maxTokens) delete controls.maxTokens;
    const header = {
      config: { ...controls, ...configOf(tracked.origin.choice.route) },
      ...(tools && { tools }),
    };
    session.append("request/header", { header, reason: "change" });
  }

  /** @param {Tracked | undefined} tracked */
  function beforeTurnEnds(tracked) {
    if (tracked && !tracked.parentId) note.attempt("model picker", () => restoreHeader(tracked));
  }

  /**
   * Set the picker's selection in memory. In a turn, and after a crash, the header names another route.
   * @param {Tracked} tracked
   */
  function holdSelection({ agent, origin, hasPicker, parentId }) {
    if (!hasPicker || parentId || !origin.rerouted) return;
    const selection = ctx.root.get("sessionController")?.agents?.selections?.get(agent);
    if (selection) selection.current = configOf(origin.choice.route);
  }

  agents.each("model picker", holdSelection);

  agents.onEvent((tracked, { type }) => {
    if (type === "request/header") holdSelection(tracked);
    else if (type === "turn/end") tracked.isInTurn = false;
  });

  // A turn can end in four ways, and DSH has no hook that is common to them.
  // This listener follows the one in the adapter's `lifecycle.mjs`, which may give the turn another step.
  ctx.on("agent/turn-stopping", ({ agent }) => {
    if (!agent.inbox?.nextStep?.length) beforeTurnEnds(agents.get(agent.id));
  });
  ctx.on("agent/error", ({ agent }) => beforeTurnEnds(agents.get(agent.id)));

  /** @type {WeakSet<AbortSignal>} One for each turn. */
  const watched = new WeakSet();
  intercept("agent/pre-step", async ({ agent, signal }, next) => {
    const tracked = agents.get(agent.id);
    if (tracked) tracked.isInTurn = true;
    if (!watched.has(signal)) signal.addEventListener("abort", () => beforeTurnEnds(tracked));
    watched.add(signal);
    const decision = await next();
    if (decision.kind === "reject") beforeTurnEnds(tracked);
    return decision;
  });

  // This tool refuses on a text-only model. Once it has run, the engine sees the image and avoids that model.
  intercept("tools/pre-execute", async (exec, next) => {
    const tracked = exec.name === "read_image" ? agents.get(exec.agent?.id) : undefined;
    if (tracked?.lastRoute && tracked.origin.differsFromHeader) {
      const { provider, model } = tracked.lastRoute;
      const { inputModalities } = await ctx.llm.resolveModelInfo(provider, model);
      if (!inputModalities?.includes("image")) restoreHeader(tracked);
    }
    return next();
  });
}
