/** Asks the user whether a call that the guard has stopped may run. */

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  /** @param {import("../../adapter/tracked.mjs").Tracked} tracked */
  const rootOf = (tracked) => (agents.get(tracked.root) ?? tracked).agent;

  // Not an approval: DSH rejects those unasked under full access and in subagents. Only a root may ask.
  engine.serve("AskConsent", async ({ header, question, detail, yes, no }, tracked, signal) => {
    const questions = [{ id: "guard", header, question, detail, options: [{ label: no }, { label: yes }] }];
    const { answers } = await ctx.get("userQuestions").ask({ agent: rootOf(tracked), signal, questions });
    const [{ selected = [], custom = "" } = {}] = answers;
    return { given: selected.length === 1 && selected[0] === yes, comment: custom };
  });
}
