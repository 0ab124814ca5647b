/** The Cordis plugin that joins DSH to the dshsuite engine. It forwards and obeys; the engine decides. */

import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { Agents } from "./agents.mjs";
import { Engine } from "./engine.mjs";
import { Gaps, WHOLE_HOST } from "./gaps.mjs";
import { HostNote } from "./note.mjs";
import { failSafe } from "./safety.mjs";
import { messageOf } from "./shapes.mjs";
import { findTooOld } from "./version.mjs";

/** @import { Listener } from "./safety.mjs" */

/**
 * DSH's Cordis context. DSH ships no types for outside plugins, so only its ways to listen are typed here.
 * @typedef {{
 *   on(event: string, listener: Listener, options?: {prepend: boolean}): () => void,
 *   inject(services: string[], use: (scope: Context) => void): void,
 *   [member: string]: any,
 * }} Context
 */

/**
 * What each bridge gets as the argument of its `connect`.
 * @typedef {object} Suite
 * @property {Context} ctx
 * @property {Engine} engine
 * @property {Agents} agents
 * @property {string} home
 * @property {HostNote} note
 * @property {Gaps} gaps
 * @property {Intercept} intercept
 */

/**
 * Add a listener to one of DSH's waterfalls. It runs before DSH's own unless `prepend` is false.
 * If it throws, DSH goes on as if it were not there.
 * @callback Intercept
 * @param {string} event
 * @param {Listener} listener
 * @param {{prepend?: boolean, on?: import("./tracked.mjs").Tracked}} [options] `on` limits it to one agent.
 * @returns {void}
 */

export const name = "dshsuite";
export const inject = ["agents", "llm", "tools", "systemPrompt"];

/** @param {Context} ctx */
function profileOf(ctx) {
  const launched = process.argv.join(" ").match(/ --profile[ =](\S+)/)?.[1];
  return ctx.get("profileContext")?.name ?? launched ?? "unknown";
}

/**
 * @param {Context} ctx
 * @param {{python: string, home: string, isBackground?: boolean}} config
 */
export async function apply(ctx, { python, home: installedIn, isBackground = false }) {
  // A home that was moved or copied still has the old path in its row.
  const home = ctx.get("dshHomePath")?.() ?? installedIn;
  const tooOld = await findTooOld(ctx);
  const note = new HostNote(home, profileOf(ctx), tooOld, isBackground);
  const gaps = new Gaps(home, note.profile);
  ctx.effect(() => () => {
    gaps.endAll();
    note.close();
  });
  if (tooOld) {
    const reason = `DSH ${tooOld.version} is too old; dshsuite needs ${tooOld.oldest} or later`;
    gaps.extend(WHOLE_HOST, reason);
    ctx.on("agent/status", ({ agent }) => agent && gaps.extend(agent.id, reason));
    await note.open(ctx);
  } else {
    // DSH waits for this, so our tools are there for its very first request.
    await Promise.all([startEngine(ctx, { python, home, note, gaps }), note.open(ctx)]);
  }
}

/**
 * Connect every bridge, then wait for the engine's welcome.
 * @param {Context} ctx
 * @param {{python: string, home: string, note: HostNote, gaps: Gaps}} parts
 */
async function startEngine(ctx, { python, home, note, gaps }) {
  const agents = new Agents(ctx, home, note);
  const engine = new Engine({ python, home, note, gaps, agents });
  ctx.effect(() => () => engine.stop());

  /** @type {Intercept} */
  function intercept(event, listener, { prepend = true, on } = {}) {
    const safe = failSafe(listener, (error, values) => {
      note.reportMissing(event, error);
      engine.recordGap(agents.get(values.find((value) => value?.agent)?.agent.id), error);
    });
    if (on) agents.attach(on, (own) => own.on(event, safe, { prepend }));
    else ctx.on(event, safe, { prepend });
  }

  for (const [part, url] of findBridges()) {
    try {
      const { connect } = await import(url.href);
      connect({ ctx, engine, agents, home, note, gaps, intercept });
    } catch (error) {
      note.reportMissing(part, error);
      gaps.extend(WHOLE_HOST, `${part} failed: ${messageOf(error)}`);
    }
  }
  await engine.start();
}

/**
 * The name and file of every bridge: first the shared ones in `bridges/`, then each feature's `bridge.mjs`.
 * So a feature's listener may count on the shared ones being there. It must not count on the order of the
 * features: a listener that needs a certain place asks for it with `prepend`.
 * @returns {[string, URL][]}
 */
function findBridges() {
  const shared = new URL("bridges/", import.meta.url);
  const features = new URL("../features/", import.meta.url);
  /** @type {[string, URL][]} */
  const bridges = [];
  for (const file of readdirSync(shared).sort()) {
    if (file.endsWith(".mjs")) bridges.push([basename(file, ".mjs"), new URL(file, shared)]);
  }
  for (const feature of readdirSync(features).sort()) {
    const url = new URL(`${feature}/bridge.mjs`, features);
    if (existsSync(url)) bridges.push([feature, url]);
  }
  return bridges;
}
