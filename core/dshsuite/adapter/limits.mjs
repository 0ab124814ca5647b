/**
 * Applies the limits that the engine set on a subagent. DSH ignores a persona and a tool filter, and does not
 * pass a depth on to the subagent's own children. Limits are stored, as a subagent can be resumed much later.
 */

import { readJson, sessionFile, writeJson } from "./files.mjs";

/** @import { Tracked } from "./tracked.mjs" */

/**
 * `ChildLimits` in `contracts/calls.py`.
 * @typedef {object} ChildLimits
 * @property {string} [refusal]
 * @property {string} [persona]
 * @property {string[]} [allowTools]
 * @property {string[]} denyTools
 * @property {number} [maxDepth]
 * @property {string[]} [denyAtMaxDepth]
 */

/** DSH takes a structured answer through this tool, so no filter may remove it. */
const ANSWER_TOOL = "structured_output";

export class Limits {
  /** @type {WeakMap<Tracked, ChildLimits[]>} An agent's own limits, and those of its ancestors. */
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
   * @param {ChildLimits} [given] Given when the engine starts it. Otherwise its stored limits apply.
   */
  apply(tracked, given) {
    const file = sessionFile(this.#home, "workers", tracked.id);
    if (given) writeJson(file, given);
    /** @type {ChildLimits | undefined} */
    const own = given ?? readJson(file);
    const inherited = (tracked.parent && this.#inForce.get(tracked.parent)) ?? [];
    const all = own ? [...inherited, own] : inherited;
    if (!all.length) return;
    this.#inForce.set(tracked, all);
    if (own?.persona) this.#setPersona(tracked, own.persona);
    this.#filterTools(tracked, all);
  }

  /**
   * @param {Tracked} tracked
   * @param {string} persona
   */
  #setPersona(tracked, persona) {
    // As a variable it stays text on every host, and not all of them know `interpolate: false`.
    this.#agents.attach(tracked, (ctx) => ctx.systemPrompt.variable("dshsuite_worker", () => persona));
    const section = { name: "deployment:persona-prefix", order: 0, text: "{{dshsuite_worker}}" };
    this.#agents.attach(tracked, (ctx) => ctx.systemPrompt.section(section));
  }

  /**
   * Hide the forbidden tools, and refuse calls of them. DSH's `restrict` would miss the agent's own tools.
   * @param {Tracked} tracked
   * @param {ChildLimits[]} all
   */
  #filterTools(tracked, all) {
    const depth = tracked.agent.session.header.delegationDepth;
    /** @param {{name: string}} tool */
    function refusalOf({ name }) {
      const broken = all.find((limits) => forbids(limits, name, depth));
      return broken && (broken.refusal ?? "{tool}").replace("{tool}", () => name);
    }
    /** @type {import("./safety.mjs").Listener} */
    async function hide(_assembly, _context, next) {
      const assembly = await next();
      return { ...assembly, tools: assembly.tools.filter((/** @type {any} */ tool) => !refusalOf(tool)) };
    }
    // Under `ptc` the only tool is one that runs any code, which no filter could bind.
    if (all.some((limits) => limits.allowTools || limits.denyTools.length)) {
      this.#agents.attach(tracked, (ctx) => ctx.tools.presentAs("native"));
    }
    this.#agents.attach(tracked, (ctx) => ctx.on("system-prompt/assemble", hide));
    this.#agents.attach(tracked, (ctx) => ctx.tools.guard(refusalOf));
  }
}

/**
 * @param {ChildLimits} limits
 * @param {string} tool
 * @param {number} depth
 */
function forbids({ allowTools, denyTools, maxDepth, denyAtMaxDepth }, tool, depth) {
  if (tool === ANSWER_TOOL) return false;
  if (depth >= (maxDepth ?? Infinity) && denyAtMaxDepth?.includes(tool)) return true;
  return denyTools.includes(tool) || Boolean(allowTools && !allowTools.includes(tool));
}
