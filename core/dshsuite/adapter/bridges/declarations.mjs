/** Registers the slash commands, tools and prompt sections that the engine declares. */

import { defineTool } from "../define.mjs";
import { messageOf } from "../shapes.mjs";

export const SECTION_PREFIX = "dshsuite:";
const SECTION_ORDER = 120;

/** @param {import("../index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine, agents, note } = suite;

  /** @param {{name: string, description: string, hint: string}} spec */
  const defineCommand = ({ name, description, hint }) => ({
    name,
    description,
    ...(hint ? { input: { hint } } : {}), // DSH refuses an empty hint.
    async handler(/** @type {any} */ { agent, rawInput: input, signal }) {
      try {
        return {
          kind: "success",
          text: await engine.demand("RunCommand", agents.get(agent.id), { name, input }, signal),
        };
      } catch (error) {
        return { kind: "error", text: messageOf(error) };
      }
    },
  });

  // If another plugin holds a name, only that command or tool is off.
  engine.onWelcome(function commands(welcome) {
    ctx.inject(["commands"], (scope) => {
      for (const spec of welcome.commands) {
        note.attempt(`/${spec.name}`, () => scope.commands.register(defineCommand(spec)));
      }
    });
  });

  engine.onWelcome(function tools(welcome) {
    for (const spec of welcome.tools) {
      if (!spec.onDemand) note.attempt(spec.name, () => ctx.tools.register(defineTool(suite, spec)));
    }
  });

  engine.onWelcome(function prompts(welcome) {
    for (const [name, text] of Object.entries(welcome.prompts)) {
      ctx.systemPrompt.section({
        name: SECTION_PREFIX + name,
        order: SECTION_ORDER,
        text,
        interpolate: false,
      });
    }
  });
}
