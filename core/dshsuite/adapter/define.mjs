/** Defines the DSH tools that run in the engine, and lets them call DSH's other tools. */

import { randomUUID } from "node:crypto";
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
        return { ...reply.fields, text: reply.text };
      } finally {
        if (!concurrent) tracked.execution = undefined;
      }
    },
  };
}

/**
 * Call a tool as part of a running call, so that DSH's sandbox and approvals apply.
 * @param {any} ctx
 * @param {any} execution
 * @param {string} name
 * @param {object} input
 * @param {AbortSignal[]} signals
 * @returns {Promise<any>}
 */
export const executeWithin = (ctx, execution, name, input, signals) =>
  ctx.tools.execute({
    name,
    arguments: input,
    agent: execution.agent,
    callId: `${execution.callId}:${name}:${randomUUID()}`,
    rootCallId: execution.rootCallId,
    parent: execution.token,
    signal: AbortSignal.any([execution.signal, ...signals]),
  });
