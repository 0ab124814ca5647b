/** Subagents that the engine starts, and the routes that parents ask for. */

import { AsyncLocalStorage } from "node:async_hooks";
import { Limits } from "../limits.mjs";
import { blocksOf, configOf, routeOf, sameModel, textOf } from "../shapes.mjs";
import { subagentsOf } from "../subagents.mjs";

/** @import { Tracked } from "../tracked.mjs" */
/** @typedef {{child: string, parent: Tracked, task: any, tracked?: Tracked}} Start */

/** @param {import("../index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine, agents } = suite;
  const limits = new Limits(suite);
  // Services arrive in any order, and all are there once an agent is.
  agents.each("workers", () => void subagentsOf(ctx));
  /** @type {Map<string, Start>} Children that are being started, by the id that the engine asked for. */
  const starting = new Map();
  /** @type {AsyncLocalStorage<Start>} For a DSH that gives the child another id. */
  const within = new AsyncLocalStorage();
  /** @type {AsyncLocalStorage<{exec?: any}>} The running call that names a route. */
  const naming = new AsyncLocalStorage();

  // DSH does not mark a child that was given the very route which it would have inherited.
  ctx.on("tools/execute", (/** @type {any} */ exec, /** @type {() => any} */ next) => {
    if (!exec.arguments?.provider || !exec.arguments.model) return next();
    /** @type {{exec?: any}} */
    const call = { exec };
    return naming.run(call, async () => next()).finally(() => delete call.exec);
  });

  agents.each("worker limits", (tracked) => {
    const start = starting.get(tracked.id) ?? within.getStore();
    const isStarted = start && !start.tracked && start.parent === tracked.parent;
    if (isStarted) {
      start.tracked = tracked;
      if (start.child !== tracked.id) agents.startedAs.set(tracked, start.child);
    }
    if (tracked.parentId) limits.apply(tracked, isStarted ? start.task : undefined);
  });

  agents.each("subagent routes", (tracked) => {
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
    const subagents = subagentsOf(ctx);
    if (!subagents.list().includes(task.backend)) {
      throw new Error(
        `There is no subagent backend ${task.backend}. Choose from ${subagents.list().join(", ")}.`,
      );
    }
    // A task can lower the depth that the user allows, and never raise it.
    const maxDepth = Math.min(task.maxDepth ?? Infinity, subagents.resolveMaxDepth() ?? Infinity);
    const spec = {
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
    };
    /** @type {Start} */
    const start = { child, parent, task };
    starting.set(child, start);
    const run = await within
      .run(start, async () => subagents.startActivation(spec))
      .finally(() => starting.delete(child));
    if (task.background) {
      run.result?.catch(() => {});
      return { child, stopReason: "background" };
    }
    const end = () => run.dispose().catch(() => {});
    signal.addEventListener("abort", end);
    try {
      signal.throwIfAborted();
      const { output, structured, stopReason } = await run.result;
      const { id = child, lastRoute } = start.tracked ?? {};
      return { child: id, stopReason, structured, output: textOf(output).trim(), route: lastRoute };
    } finally {
      await end();
    }
  });
}
