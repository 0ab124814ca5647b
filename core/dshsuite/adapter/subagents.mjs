/** DSH's subagent service, with the same methods on 0.1.5 as on 0.2. */

/** DSH 0.1.5 does not tell plugins how deep subagents may nest. This is the default of 0.2. */
const DEFAULT_MAX_DEPTH = 1;

/**
 * @typedef {object} Subagents
 * @property {() => string[]} list
 * @property {() => number | undefined} resolveMaxDepth
 * @property {(spec: any) => Promise<any>} startActivation
 * @property {(parent: any, children: string[]) => Promise<void>} drainChildren
 */

/**
 * @param {any} ctx
 * @returns {Subagents}
 */
export function subagentsOf(ctx) {
  const service = ctx.get("subagents");
  if (!service) throw new Error("This DSH profile has no subagents.");
  if (service.startActivation) return service;
  if (!service.start) throw new Error("This DSH does not let a plugin start a subagent.");
  return {
    list: () => service.list(),
    resolveMaxDepth: () => DEFAULT_MAX_DEPTH,

    async startActivation({ provider, label, childId, signal, delivery, request }) {
      // This one chooses the child's id itself.
      if (delivery === "caller") return service.start(provider, { ...request, label, signal });
      if (request.outputSchema) throw new Error("On this DSH a background subagent takes no output schema.");
      return service.startContinuable({ provider, label, childId, signal, request });
    },

    drainChildren(parent, children) {
      // Draining passes over the children that run as jobs.
      for (const id of children) ctx.agents.get(id)?.cancel({ kind: "parent" });
      return service.drainContinuableChildren(parent, children);
    },
  };
}
