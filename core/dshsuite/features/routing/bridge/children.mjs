/** Reports the routes that parents name for their subagents, and the routes and tools that they may use. */

import { AsyncLocalStorage } from "node:async_hooks";
import { routeOf, sameModel } from "../../../adapter/shapes.mjs";

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function watchChildRoutes({ ctx, engine, agents }) {
  /** @type {AsyncLocalStorage<{exec?: any}>} The running call that names a route. */
  const naming = new AsyncLocalStorage();

  // DSH does not mark a child that was given the very route which it would have inherited.
  ctx.on("tools/execute", (exec, next) => {
    if (!exec.arguments?.provider || !exec.arguments.model) return next();
    /** @type {{exec?: any}} */
    const call = { exec };
    return naming.run(call, async () => next()).finally(() => delete call.exec);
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
}
