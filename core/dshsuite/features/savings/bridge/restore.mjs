/**
 * Puts the full text back into shortened results that point at text which a compaction or a pruning removed.
 * The provider's cache is lost from that point anyway.
 */

import { blocksOf, resultOf, rewritesHistory, textOf } from "../../../adapter/shapes.mjs";

/** @import { Listener } from "../../../adapter/safety.mjs" */
/** @import { Tracked } from "../../../adapter/tracked.mjs" */

/**
 * The position at which a result was first logged, before any pruning.
 * @param {any} session
 * @param {any} event
 * @returns {number}
 */
const firstSeqOf = (session, event) =>
  rewritesHistory(event) ? firstSeqOf(session, session.eventAt(event.sourceEventSeqs[0])) : event.seq;

/**
 * The results in the context that were pruned, or above which something was replaced, since they arrived.
 * @param {any} session
 */
function exposedResults(session) {
  const exposed = [];
  let latestReplacement = -1;
  for (const seq of session.surface.nodes) {
    const event = session.eventAt(seq);
    if (rewritesHistory(event)) latestReplacement = Math.max(latestReplacement, seq);
    if (event.type === "tool/result" && firstSeqOf(session, event) < latestReplacement) exposed.push(event);
  }
  return exposed;
}

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function restoreResults({ engine, agents, intercept }) {
  /**
   * Replace a result as DSH's pruner does, and prune the new text as it would have.
   * @param {Tracked} tracked
   * @param {any} event
   * @param {string} text
   */
  function rewrite(tracked, { seq, data }, text) {
    const { session } = tracked.agent;
    const blocks = tracked.service("toolResultPruner")?.pruneContent(blocksOf(text)) ?? blocksOf(text);
    const [wrapper] = data.message.content;
    const content = wrapper.type === "tool-result" ? [{ ...wrapper, content: blocks }] : blocks;
    session.append("compaction/prune", {
      shadowedSeqs: [seq],
      shadowedRange: { start: seq, end: seq },
      shadowedTokenCount: tracked.service("tokenMeter").estimateMessage(data.message),
    });
    session.append(
      "tool/result",
      { ...data, message: { ...data.message, content } },
      { sourceEventSeqs: [seq], surfaceOp: { op: "replace", startSeq: seq, endSeq: seq } },
    );
  }

  /**
   * @param {Tracked} tracked
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} Whether the engine has answered for every result.
   */
  async function restore(tracked, signal) {
    for (const event of exposedResults(tracked.agent.session)) {
      const { message, meta } = event.data;
      const result = { text: textOf(resultOf(message).content), read: meta?.totalLines ? meta : null };
      const answer = await engine.ask("RestoreResult", tracked, result, signal);
      if (!answer) return false;
      if (answer.text) rewrite(tracked, event, answer.text);
    }
    return true;
  }

  agents.each("restored results", (tracked) => {
    const { session } = tracked.agent;
    let checkedGeneration = 0;
    /** @type {Listener} */
    const beforeRequest = async ({ agent, signal }, next) => {
      const isDue = agent === tracked.agent && session.surface.replaceGeneration !== checkedGeneration;
      if (isDue && (await restore(tracked, signal))) checkedGeneration = session.surface.replaceGeneration;
      return next();
    };
    // This hook follows both of DSH's automatic compactions, and is inside a turn, as a replacement must be.
    intercept("agent/request", beforeRequest, { on: tracked });
  });
}
