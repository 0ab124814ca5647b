/** Subagents that the engine starts, and the routes that parents ask for. */

import { AsyncLocalStorage } from "node:async_hooks";
import { Limits } from "../limits.mjs";
import { blocksOf, configOf, routeOf, sameModel, textOf } from "../shapes.mjs";

/** @import { Tracked } from "../tracked.mjs" */

/** @param {any} ctx */
function startable(ctx) {
  const subagents = ctx.get("subagents");
  if (!subagents) throw new Error("This DSH profile has no subagents.");
  if (!subagents.startActivation)
    throw new Error("This DSH does not let a plugin start a subagent with limits.");
  return subagents;
}

/** @param {import("../index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine, agents } = suite;
  const limits = new Limits(suite);
  // Services arrive in any order, and all are there once an agent is.
  agents.each("workers", () => void startable(ctx));
  /** @type {Map<string, Tracked | undefined>} Children that are being started. */
  const starting = new Map();
  /** @type {AsyncLocalStorage<{exec?: any}>} The running call that names a route. */
  const naming = new AsyncLocalStorage();

  // DSH does not mark a child that was given the very route which it would have inherited.
  ctx.on("tools/execute", (/** @type {any} */ exec, /** @type {() => any} */ next) => {
    if (!exec.arguments?.provider || !exec.arguments.model) return next();
    /** @type {{exec?: any}} */
    const call = { exec };
    return naming.run(call, async () => next()).finally(() => delete call.exec);
  });

  agents.each("subagent routes", (tracked) => {
    if (starting.has(tracked.id)) starting.set(tracked.id, tracked);
    const exec = naming.getStore()?.exec;
    const route = routeOf(tracked.agent.options);
    if (tracked.isNew && exec && exec.agent === tracked.parent?.agent && sameModel(route, exec.arguments)) {
      // After the engine has heard of the agent, and long before its first request.
      queueMicrotask(() => engine.tell("ChildRouteAsked", tracked, { route }));
    }
  });

  engine.serve("ReadSubagentRights", (_data, tracked) => {
    const properties = ctx.tools.get("subagent", tracked.agent)?.parameters?.properties;
    return {
      routes: tracked.projection("subagentModelSelectionPolicy") ?? [],
      canSelect: Boolean(properties?.model && ctx.tools.get("list_subagent_models", tracked.agent)),
    };
  });

  engine.serve("FindMissingTools", ({ names }, { agent }) =>
    names.filter((/** @type {string} */ name) => !ctx.tools.get(name, agent)),
  );

  engine.serve("RunChild", async ({ child, task, route }, parent, signal) => {
    const subagents = startable(ctx);
    if (!subagents.list().includes(task.backend)) {
      throw new Error(
        `There is no subagent backend ${task.backend}. Choose from ${subagents.list().join(", ")}.`,
      );
    }
    // A task can lower the depth that the user allows, and never raise it.
    const maxDepth = Math.min(task.maxDepth ?? Infinity, subagents.resolveMaxDepth() ?? Infinity);
    let run;
    let tracked;
    try {
      starting.set(child, undefined);
      limits.set(child, task);
      run = await subagents.startActivation({
        provider: task.backend,
        label: task.label,
        childId: child,
        signal,
        delivery: task.background ? "parent" : "caller",
        request: {
          parent: parent.agent,
          prompt: blocksOf(task.prompt),
          ...(Number.isFinite(maxDepth) ? { maxDepth } : {}),
          ...(route ? { agentOptions: configOf(route) } : {}),
          ...(task.preset && ctx.get("agentPresets") ? { agentPreset: task.preset } : {}),
          ...(task.outputSchema ? { outputSchema: task.outputSchema } : {}),
        },
      });
      tracked = starting.get(child);
    } finally {
      starting.delete(child);
      limits.started(child, Boolean(run));
    }
    if (task.background) {
      run.result.catch(() => {});
      return { child, stopReason: "background" };
    }
    const end = () => run.dispose().catch(() => {});
    signal.addEventListener("abort", end);
    try {
      signal.throwIfAborted();
      const { output, structured, stopReason } = await run.result;
      return { child, stopReason, structured, output: textOf(output).trim(), route: tracked?.lastRoute };
    } finally {
      await end();
    }
  });
}
