/** Sends each request where the engine says, or else to its origin. */

import { configOf, routeOf } from "../shapes.mjs";

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  ctx.on(
    "agent/request",
    async (/** @type {any} */ { agent, turn, step, signal }, /** @type {() => any} */ next) => {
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
    },
    { prepend: true },
  );
}
