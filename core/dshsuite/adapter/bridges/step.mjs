/** Asks the engine for each step's plan, and applies its persona, tools and notes. */

import { defineTool } from "../define.mjs";
import { noteMessage, textOf } from "../shapes.mjs";

/** @import { Listener } from "../safety.mjs" */
/** @import { Tracked } from "../tracked.mjs" */

const PERSONA_SECTION = "deployment:persona-prefix";
/** Where DSH offers this, it is the only way to any other tool. */
const GATEWAY_TOOL = "run_code";

/**
 * The assembled prompt and tools, with the plan's persona and only the tools that it shows.
 * @param {any} assembly
 * @param {{persona?: string | null, only?: string[] | null, hide?: string[]}} plan
 * @param {Set<string>} offered The agent's on-demand tools.
 */
function applyPlan(assembly, { persona, only, hide = [] }, offered) {
  let { sections, tools, variables } = assembly;
  if (persona) {
    // As a variable it stays text on every host, and not all of them know `interpolate: false`.
    variables = { ...variables, dshsuite_persona: persona };
    sections = sections.map((/** @type {any} */ section) =>
      section.name === PERSONA_SECTION
        ? { ...section, text: "{{dshsuite_persona}}", interpolate: true }
        : section,
    );
  }
  if (only) {
    const shown = [...only, ...[...offered].filter((name) => !hide.includes(name)), GATEWAY_TOOL];
    tools = tools.filter((/** @type {any} */ tool) => shown.includes(tool.name));
  }
  // An agent that has none of the wanted tools keeps its own.
  return { ...assembly, sections, variables, tools: tools.length ? tools : assembly.tools };
}

/** @param {any} message */
const incomingOf = ({ id, source, content }) => ({ id, source: source.kind, text: textOf(content) });

/** @param {import("../index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine, agents, intercept } = suite;
  /** @type {Map<string, any>} */
  const onDemand = new Map();
  /** @type {WeakMap<Tracked, Set<string>>} The on-demand tools of each agent. */
  const offers = new WeakMap();

  engine.onWelcome(function onDemandTools({ tools }) {
    for (const spec of tools) if (spec.onDemand) onDemand.set(spec.name, spec);
  });

  /**
   * Register the wanted on-demand tools that the agent does not have yet.
   * @param {Tracked} tracked
   * @param {Set<string>} offered
   * @param {string[]} wanted
   * @returns {boolean} Whether the agent gained a tool.
   */
  function offer(tracked, offered, wanted) {
    const before = offered.size;
    for (const name of wanted) {
      if (offered.has(name) || !onDemand.has(name) || ctx.tools.get(name, tracked.agent)) continue;
      agents.attach(tracked, (own) => own.tools.register(defineTool(suite, onDemand.get(name))));
      offered.add(name);
    }
    return offered.size > before;
  }

  ctx.on("agent/inbox/claimed", ({ agent, message }) => {
    agents.get(agent.id)?.claimed.push(message);
  });

  agents.onEvent((tracked, { type }) => {
    if (type === "step/end" || type === "turn/end") tracked.claimed = [];
  });

  intercept("system-prompt/assemble", async (_assembly, context, next) => {
    const tracked = agents.get(context.agent?.id);
    const offered = tracked && offers.get(tracked);
    if (!offered || context.reassembly) return next();
    const wasEarly = !engine.wasWelcomed; // Before the welcome, which brings our tools and prompt.
    const plan = await engine.ask(
      "Step",
      tracked,
      { messages: tracked.claimed.map(incomingOf) },
      context.signal,
    );
    tracked.plan = plan;
    // DSH gathers tools before this hook, so a new one needs a second assembly.
    const gained = offer(tracked, offered, plan?.tools ?? []) || (wasEarly && engine.wasWelcomed);
    const stock = await (gained ? ctx.systemPrompt.assemble({ ...context, reassembly: true }) : next());
    const assembly = applyPlan(stock, plan ?? {}, offered);
    if (!tracked.hasPicker || tracked.parent || !tracked.origin.rerouted) return assembly;
    // The prompt names the model. Following each switch would cost the cached prefix.
    const { provider, model } = tracked.origin.choice.route;
    return { ...assembly, variables: { ...assembly.variables, provider, model } };
  });

  agents.each("step notes", (tracked) => {
    offers.set(tracked, new Set());
    /** @type {Listener} */
    const enter = async (_step, next) => {
      const decision = await next();
      if (decision.kind !== "enter" || !tracked.plan) return decision;
      return { ...decision, messages: [...decision.messages, ...tracked.plan.notes.map(noteMessage)] };
    };
    // On the agent itself, so that our notes follow what DSH's listeners on it add.
    intercept("agent/pre-step", enter, { on: tracked });
  });
}
