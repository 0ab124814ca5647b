/** Runs staged tools, each of which is one function that the user has approved. */

import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { blocksOf } from "../../../adapter/shapes.mjs";
import { withDeadline } from "./deadline.mjs";

/** @import { Tracked } from "../../../adapter/tracked.mjs" */
/** @import { Blame } from "./blame.mjs" */
/** @typedef {{name: string, description: string, parameters: object, source: string}} Staged */

export class Staging {
  /** @type {WeakMap<Tracked, Map<string, () => void>>} */
  #promoted = new WeakMap();
  #suite;
  #blame;
  #root;

  /**
   * @param {import("../../../adapter/index.mjs").Suite} suite
   * @param {Blame} blame
   * @param {string} root
   */
  constructor(suite, blame, root) {
    this.#suite = suite;
    this.#blame = blame;
    this.#root = root;
  }

  /**
   * @param {Staged} tool
   * @param {unknown} input
   * @param {number} deadline
   */
  async run({ name, source }, input, deadline) {
    // No such folder exists. The name marks the function's stack frames.
    const folder = join(this.#root, `staged-${name}`);
    const { promise, resolve, reject } = Promise.withResolvers();
    this.#blame.run({ folder, onFault: reject }, async () => {
      try {
        const execute = runInThisContext(`(${source}\n)`, join(folder, "execute.js"));
        resolve(await execute(input, this.#suite.ctx));
      } catch (error) {
        reject(error);
      }
    });
    const result = await withDeadline(deadline, "running", promise);
    return typeof result === "string" ? result : (JSON.stringify(result) ?? "undefined");
  }

  /**
   * Make exactly these tools the agent's promoted ones.
   * @param {Tracked} tracked
   * @param {Staged[]} tools
   * @param {number} deadline
   */
  offer(tracked, tools, deadline) {
    const { ctx, agents } = this.#suite;
    const offered = this.#promoted.get(tracked) ?? new Map();
    this.#promoted.set(tracked, offered);
    for (const [name, withdraw] of offered) {
      if (!tools.some((tool) => tool.name === name) && offered.delete(name)) withdraw();
    }
    for (const tool of tools.filter(({ name }) => !offered.has(name))) {
      const { name, description, parameters } = tool;
      if (ctx.tools.get(name, tracked.agent)) throw new Error(`A tool called ${name} exists already.`);
      const definition = {
        name,
        description,
        parameters,
        output: {
          schema: { type: "string" },
          render: (/** @type {unknown} */ _input, /** @type {string} */ text) => blocksOf(text),
        },
        execute: (/** @type {unknown} */ input) => this.run(tool, input, deadline),
      };
      offered.set(
        name,
        agents.attach(tracked, (own) => own.tools.register(definition)),
      );
    }
  }
}
