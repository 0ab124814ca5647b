/**
 * A worker's persona, tool filter and depth. DSH ignores the first two, and does not pass the third on to
 * the worker's own children. They are kept in `suite/workers`, as a child can be resumed much later.
 */

import { readJson, sessionFile, writeJson } from "./files.mjs";

/** @import { Tracked } from "./tracked.mjs" */
/** @typedef {{persona?: string, allowTools?: string[], denyTools: string[], maxDepth?: number}} Limit */

const ANSWER_TOOL = "structured_output";
const DELEGATING = ["subagent", "subagent_fork", "workflow", "tier_worker"];

export class Limits {
  /** @type {WeakMap<Tracked, Limit[]>} An agent's own limit, and those of its ancestors. */
  #inForce = new WeakMap();
  #agents;
  #home;

  /** @param {import("./index.mjs").Suite} suite */
  constructor({ agents, home }) {
    this.#agents = agents;
    this.#home = home;
  }

  /**
   * @param {Tracked} tracked A subagent.
   * @param {Limit} [task] Given as a worker starts; any other agent has the limit that was kept for it.
   */
  apply(tracked, task) {
    const file = sessionFile(this.#home, "workers", tracked.id);
    /** @type {Limit | undefined} */
    const own = task ? limitOf(task) : readJson(file);
    if (task && own) writeJson(file, own);
    const limits = [...((tracked.parent && this.#inForce.get(tracked.parent)) ?? []), ...(own ? [own] : [])];
    if (!limits.length) return;
    this.#inForce.set(tracked, limits);
    /** @param {(agentCtx: any) => () => void} register */
    const attach = (register) => this.#agents.attach(tracked, register);
    if (own?.persona) {
      // As a variable it stays text on every host, and not all of them know `interpolate: false`.
      attach((ctx) => ctx.systemPrompt.variable("dshsuite_worker", () => own.persona));
      const section = { name: "deployment:persona-prefix", order: 0, text: "{{dshsuite_worker}}" };
      attach((ctx) => ctx.systemPrompt.section(section));
    }
    // Under `ptc` the only tool is one that runs any code, which no filter could bind.
    if (limits.some((limit) => limit.allowTools || limit.denyTools.length)) {
      attach((ctx) => ctx.tools.presentAs("native"));
    }
    const depth = tracked.agent.session.header.delegationDepth;
    /** @param {{name: string}} tool */
    const allowed = ({ name }) =>
      name === ANSWER_TOOL || limits.every((limit) => permits(limit, name, depth));
    const hide = async (
      /** @type {any} */ _assembly,
      /** @type {any} */ _context,
      /** @type {() => any} */ next,
    ) => {
      const assembly = await next();
      return { ...assembly, tools: assembly.tools.filter(allowed) };
    };
    // `restrict` would miss the tools in the child's own scope.
    attach((ctx) => ctx.on("system-prompt/assemble", hide));
    attach((ctx) =>
      ctx.tools.guard((/** @type {any} */ call) =>
        allowed(call) ? undefined : `${call.name} is not available to this agent.`,
      ),
    );
  }
}

/**
 * The part of a task that limits its worker, if there is any.
 * @param {Limit} task
 */
function limitOf({ persona, allowTools, denyTools, maxDepth }) {
  const isLimited = persona || allowTools || denyTools.length || Number.isInteger(maxDepth);
  return isLimited ? { persona, allowTools, denyTools, maxDepth } : undefined;
}

/**
 * @param {Limit} limit
 * @param {string} tool
 * @param {number} depth
 */
function permits({ allowTools, denyTools, maxDepth }, tool, depth) {
  if (DELEGATING.includes(tool) && depth >= (maxDepth ?? Infinity)) return false;
  return !denyTools.includes(tool) && (allowTools?.includes(tool) ?? true);
}
