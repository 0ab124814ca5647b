/** What the guard needs for a second opinion: the user's words, and the user's answer. */

import { textOf } from "../../adapter/shapes.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  /** @param {import("../../adapter/tracked.mjs").Tracked} tracked */
  const rootOf = (tracked) => (agents.get(tracked.root) ?? tracked).agent;

  engine.serve("RecentPrompts", ({ count }, tracked) =>
    rootOf(tracked)
      .session.deriveMessages()
      .filter((/** @type {any} */ message) => message.role === "user" && message.source?.kind === "user")
      .slice(-count)
      .map((/** @type {any} */ message) => textOf(message.content)),
  );

  // Not an approval: DSH rejects those unasked under full access and in subagents. Only a root may ask.
  engine.serve("AskConsent", async ({ header, question, detail, yes, no }, tracked, signal) => {
    const questions = [{ id: "guard", header, question, detail, options: [{ label: no }, { label: yes }] }];
    const { answers } = await ctx.get("userQuestions").ask({ agent: rootOf(tracked), signal, questions });
    const [{ selected = [], custom = "" } = {}] = answers;
    return { given: selected.length === 1 && selected[0] === yes, comment: custom };
  });
}
