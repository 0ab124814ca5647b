/** Keeps our tools and prompt out of a session that began without them, so that its prefix stays cached. */

import { SECTION_PREFIX } from "./declarations.mjs";

/** @import { Tracked } from "../tracked.mjs" */

/** After a pause this long we count a provider's cache as lost, and the session may as well get them. */
const CACHE_MS = 86_400_000;
const PREFIX_EVENTS = new Set(["request/header", "system/message"]);

/**
 * Whether the session has made a request lately, and none of its requests named one of our tools.
 * @param {Tracked} tracked
 * @param {string[]} tools
 */
function beganWithout({ agent }, tools) {
  /** @type {any[]} */
  const events = agent.session.snapshotEvents();
  const namesOurs = (/** @type {string} */ text) => tools.some((name) => text.includes(name));
  if (events.some(({ type, data }) => PREFIX_EVENTS.has(type) && namesOurs(JSON.stringify(data))))
    return false;
  const reply = events.findLast(({ type }) => type === "assistant/message");
  return reply !== undefined && Date.now() - reply.time < CACHE_MS;
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, intercept }) {
  /** @type {string[]} The tools that every agent gets. */
  const tools = [];
  /** @type {WeakMap<Tracked, boolean>} Whether each agent goes without them. */
  const goesWithout = new WeakMap();

  engine.onWelcome(function latecomers(welcome) {
    for (const spec of welcome.tools) if (!spec.onDemand) tools.push(spec.name);
  });

  intercept("system-prompt/assemble", async (_assembly, context, next) => {
    const tracked = agents.get(context.agent?.id);
    if (!tracked || !tools.length) return next();
    if (!goesWithout.has(tracked)) {
      goesWithout.set(tracked, beganWithout(tracked, tools));
      if (goesWithout.get(tracked)) {
        agents.attach(tracked, (own) => own.tools.restrict({ deny: tools }));
        // DSH gathers tools before this hook.
        return ctx.systemPrompt.assemble({ ...context, reassembly: true });
      }
    }
    const assembly = await next();
    if (!goesWithout.get(tracked)) return assembly;
    const sections = assembly.sections.filter(
      (/** @type {any} */ { name }) => !name.startsWith(SECTION_PREFIX),
    );
    return { ...assembly, sections };
  });
}
