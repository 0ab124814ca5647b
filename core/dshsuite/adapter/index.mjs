/** The Cordis plugin that joins DSH to the dshsuite engine. It forwards and obeys; the engine decides. */

import { readdirSync } from "node:fs";
import { Agents } from "./agents.mjs";
import { Engine } from "./engine.mjs";
import { HostNote } from "./note.mjs";

/**
 * What each file in `bridges/` gets as the argument of its `connect`.
 * @typedef {object} Suite
 * @property {any} ctx DSH's Cordis context, which ships no types for plugins outside its bundle.
 * @property {Engine} engine
 * @property {Agents} agents
 * @property {string} home
 */

export const name = "dshsuite";
export const inject = ["agents", "llm", "tools", "systemPrompt"];

/**
 * @param {any} ctx
 * @param {{python: string, home: string}} config
 */
export async function apply(ctx, { python, home }) {
  const profile = ctx.get("profileContext")?.name ?? "unknown";
  const note = new HostNote(home, profile);
  const agents = new Agents(ctx, home, profile);
  const engine = new Engine({ python, home, note, agents });
  ctx.effect(() => () => engine.stop());

  const folder = new URL("bridges/", import.meta.url);
  const files = readdirSync(folder).filter((file) => file.endsWith(".mjs"));
  for (const file of files.sort()) {
    try {
      const { connect } = await import(new URL(file, folder).href);
      connect({ ctx, engine, agents, home });
    } catch (error) {
      note.lacks(file.replace(".mjs", ""), error);
    }
  }
  // Holding the boot puts our tools into the very first request.
  await engine.start();
}
