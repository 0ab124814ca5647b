/** A DSH tool that runs in the engine. */

import { blocksOf } from "./shapes.mjs";

/**
 * @param {import("./index.mjs").Suite} suite
 * @param {{name: string, description: string, parameters: object, concurrent: boolean}} spec
 */
export function defineTool({ engine, agents }, { name, description, parameters, concurrent }) {
  return {
    name,
    description,
    parameters,
    isConcurrencySafe: () => concurrent,
    output: {
      schema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      render: (/** @type {unknown} */ _input, /** @type {any} */ value) => blocksOf(value.text),
    },
    async execute(/** @type {unknown} */ input, /** @type {any} */ exec) {
      const tracked = agents.get(exec.agent?.id);
      if (!tracked) throw new Error(`${name} needs a calling agent.`);
      if (!concurrent) tracked.execution = exec;
      try {
        const reply = await engine.demand("RunTool", tracked, { name, input }, exec.signal);
        if (reply.endsTurn) exec.concludeTurn();
        return { ...reply.fields, text: reply.text };
      } finally {
        if (!concurrent) tracked.execution = undefined;
      }
    },
  };
}
