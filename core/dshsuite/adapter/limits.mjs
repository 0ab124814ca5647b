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
  /** @type {Map<string, Limit>} */
  #starting = new Map();
  /** @type {WeakMap<Tracked, Limit[]>} An agent's own limit, and those of its ancestors. */
  #inForce = new WeakMap();
  #agents;
  #home;

  /** @param {import("./index.mjs").Suite} suite */
  constructor({ agents, home }) {
    this.#agents = agents;
    this.#home = home;
    agents.each("worker limits", (tracked) => tracked.parentId && this.#apply(tracked));
  }

  /**
   * @param {string} child
   * @param {Limit} task
   */
  set(child, { persona, allowTools, denyTools, maxDepth }) {
    if (persona || allowTools || denyTools.length || Number.isInteger(maxDepth)) {
      this.#starting.set(child, { persona, allowTools, denyTools, maxDepth });
    }
  }

  /**
   * @param {string} child
   * @param {boolean} exists
   */
  started(child, exists) {
    if (exists && this.#starting.has(child)) writeJson(this.#fileOf(child), this.#starting.get(child));
    this.#starting.delete(child);
  }

  /** @param {string} child */
  #fileOf(child) {
    return sessionFile(this.#home, "workers", child);
  }

  /** @param {Tracked} tracked */
  #apply(tracked) {
    /** @type {Limit | undefined} */
    const own = this.#starting.get(tracked.id) ?? readJson(this.#fileOf(tracked.id));
    const limits = [...((tracked.parent && this.#inForce.get(tracked.parent)) ?? []), ...(own ? [own] : [])];
    if (!limits.length) return;
    this.#inForce.set(tracked, limits);
    /** @param {(agentCtx: any) => () => void} register */
    const attach = (register) => this.#agents.attach(tracked, register);
    if (own?.persona) {
      const section = { name: "deployment:persona-prefix", order: 0, text: own.persona, interpolate: false };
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
 * @param {Limit} limit
 * @param {string} tool
 * @param {number} depth
 */
function permits({ allowTools, denyTools, maxDepth }, tool, depth) {
  if (DELEGATING.includes(tool) && depth >= (maxDepth ?? Infinity)) return false;
  return !denyTools.includes(tool) && (allowTools?.includes(tool) ?? true);
}
