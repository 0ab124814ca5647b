/** Subagents that the engine starts. DSH ignores a persona and a tool filter, so they are applied here. */

import { blocksOf, configOf, textOf } from "../shapes.mjs";

/** @import { Tracked } from "../agents.mjs" */

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  /** @type {Map<string, {task: any, tracked?: Tracked}>} */
  const starting = new Map();

  agents.each((tracked) => {
    const start = starting.get(tracked.id);
    if (!start) return;
    start.tracked = tracked;
    const { persona, allowTools, denyTools } = start.task;
    if (persona) {
      const section = { name: "deployment:persona-prefix", order: 0, text: persona, interpolate: false };
      agents.attach(tracked, (own) => own.systemPrompt.section(section));
    }
    if (!allowTools && !denyTools.length) return;
    /** @param {string} name */
    const allowed = (name) =>
      ["structured_output", "run_code"].includes(name) ||
      (!denyTools.includes(name) && (allowTools?.includes(name) ?? true));
    const hide = async (
      /** @type {any} */ _assembly,
      /** @type {any} */ _context,
      /** @type {() => any} */ next,
    ) => {
      const assembly = await next();
      return { ...assembly, tools: assembly.tools.filter((/** @type {any} */ tool) => allowed(tool.name)) };
    };
    // `restrict` would miss the tools in the child's own scope.
    agents.attach(tracked, (own) => own.on("system-prompt/assemble", hide));
    agents.attach(tracked, (own) =>
      own.tools.guard((/** @type {any} */ { name }) =>
        allowed(name) ? undefined : `${name} is not available to this agent.`,
      ),
    );
  });

  engine.serve("RunChild", async ({ child, task, route }, parent, signal) => {
    const subagents = ctx.get("subagents");
    if (!subagents) throw new Error("This DSH profile has no subagents.");
    if (!subagents.list().includes(task.backend)) {
      throw new Error(
        `There is no subagent backend ${task.backend}. Choose from ${subagents.list().join(", ")}.`,
      );
    }
    /** @type {{task: any, tracked?: Tracked}} */
    const start = { task };
    starting.set(child, start);
    const run = await subagents
      .startActivation({
        provider: task.backend,
        label: task.label,
        childId: child,
        signal,
        delivery: task.background ? "parent" : "caller",
        request: {
          parent: parent.agent,
          prompt: blocksOf(task.prompt),
          maxDepth: task.maxDepth ?? subagents.resolveMaxDepth(),
          ...(route ? { agentOptions: configOf(route) } : {}),
          ...(task.outputSchema ? { outputSchema: task.outputSchema } : {}),
        },
      })
      .finally(() => starting.delete(child));
    if (task.background) {
      run.result.catch(() => {});
      return { child, stopReason: "background" };
    }
    const end = () => run.dispose().catch(() => {});
    signal.addEventListener("abort", end);
    try {
      const { output, structured, stopReason } = await run.result;
      return {
        child,
        stopReason,
        structured,
        output: textOf(output).trim(),
        route: start.tracked?.lastRoute,
      };
    } finally {
      await end();
    }
  });
}
