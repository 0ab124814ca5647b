/** Runs the subagents that the engine starts. */

import { AsyncLocalStorage } from "node:async_hooks";
import { Limits } from "../limits.mjs";
import { blocksOf, configOf, textOf } from "../shapes.mjs";
import { subagentsOf } from "../subagents.mjs";

/** @import { Tracked } from "../tracked.mjs" */
/** @typedef {{child: string, parent: Tracked, limits: any, tracked?: Tracked}} Start */

/** @param {import("../index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine, agents } = suite;
  const enforcer = new Limits(suite);
  // Check for DSH's subagent service once an agent exists, as services start in any order.
  agents.each("workers", () => void subagentsOf(ctx));
  /** @type {Map<string, Start>} Children that are being started, by the id that the engine asked for. */
  const starting = new Map();
  /** @type {AsyncLocalStorage<Start>} For a DSH that gives the child another id. */
  const currentStart = new AsyncLocalStorage();

  agents.each("worker limits", (tracked) => {
    const start = starting.get(tracked.id) ?? currentStart.getStore();
    const isStarted = start && !start.tracked && start.parent === tracked.parent;
    if (isStarted) {
      start.tracked = tracked;
      if (start.child !== tracked.id) agents.startedAs.set(tracked, start.child);
    }
    if (tracked.parentId) enforcer.apply(tracked, isStarted ? start.limits : undefined);
  });

  engine.serve("RunChild", async ({ child, task, route, limits }, parent, signal) => {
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
    const start = { child, parent, limits };
    starting.set(child, start);
    const run = await currentStart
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
