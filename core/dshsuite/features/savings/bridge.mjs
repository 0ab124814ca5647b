/** Lets the engine shorten tool results, and tells it which of them the agent no longer has. */

import { blocksOf, resultOf, rewritesHistory, textOf } from "../../adapter/shapes.mjs";
import { reportCosts } from "./bridge/ledger.mjs";
import { restoreResults } from "./bridge/restore.mjs";

/** @import { Listener } from "../../adapter/safety.mjs" */
/** @import { Tracked } from "../../adapter/tracked.mjs" */
/** @import { Engine } from "../../adapter/engine.mjs" */

/** @param {any} block */
const isText = (block) => block.type === "text";

/** Follows the results that the engine has seen, from their arrival until they leave the agent's context. */
class ResultTracker {
  /** @type {Map<string, {key: number, text: string}>} By call id, those that are not yet in the log. */
  #arriving = new Map();
  /** @type {Map<number, number>} The keys of the logged ones, by position. Pruning changes the position. */
  #logged = new Map();
  #lastKey = 0;
  #generation;
  #compacted = false;
  #engine;
  #tracked;

  /**
   * @param {Engine} engine
   * @param {Tracked} tracked
   */
  constructor(engine, tracked) {
    this.#engine = engine;
    this.#tracked = tracked;
    this.#generation = tracked.agent.session.surface.replaceGeneration;
  }

  /**
   * Show the engine a result, and return its shorter text if there is one.
   * @param {any} exec
   * @param {readonly any[]} content
   * @param {boolean} isError
   * @param {number | undefined} inlineChars DSH cuts the middle out of a longer result.
   * @returns {Promise<string | undefined>}
   */
  async shape(exec, content, isError, inlineChars) {
    const text = textOf(content);
    const key = ++this.#lastKey;
    const result = { key, tool: exec.name, arguments: exec.arguments ?? null, text, isError, inlineChars };
    if (isError || !content.every(isText)) {
      this.#engine.tell("ShapeResult", this.#tracked, { ...result, isFinal: true });
      return undefined;
    }
    this.reportLosses();
    const shorter = await this.#engine.ask("ShapeResult", this.#tracked, result, exec.signal);
    const displaced = this.#arriving.get(exec.callId);
    if (displaced) this.#lose([displaced.key]);
    this.#arriving.set(exec.callId, { key, text: shorter ?? text });
    return shorter;
  }

  /** @param {any} event */
  observe(event) {
    const { type, seq, data, surfaceOp } = event;
    if (surfaceOp?.op === "replace") this.#compacted ||= rewritesHistory(event);
    else if (type === "assistant/message") this.reportLosses();
    else if (type === "step/end") {
      this.#lose([...this.#arriving.values()].map(({ key }) => key));
      this.#arriving.clear();
    } else if (type === "tool/result") {
      const { callId, content } = resultOf(data.message);
      const sent = this.#arriving.get(callId);
      if (!sent) return;
      this.#arriving.delete(callId);
      // DSH's spill, another plugin or a cancellation may have changed it after us.
      if (sent.text === textOf(content)) this.#logged.set(seq, sent.key);
      else this.#lose([sent.key]);
    }
  }

  /** Tell the engine which results a compaction or a pruning has removed since the last call. */
  reportLosses() {
    const { nodes, replaceGeneration } = this.#tracked.agent.session.surface;
    if (replaceGeneration === this.#generation) return;
    this.#generation = replaceGeneration;
    const live = new Set(nodes);
    const lost = [...this.#logged].filter(([seq]) => !live.has(seq));
    for (const [seq] of lost) this.#logged.delete(seq);
    const keys = lost.map(([, key]) => key);
    this.#engine.tell("ResultsLost", this.#tracked, { keys, compacted: this.#compacted });
    this.#compacted = false;
  }

  /** @param {number[]} keys */
  #lose(keys) {
    if (keys.length) this.#engine.tell("ResultsLost", this.#tracked, { keys });
  }
}

/**
 * The longest result that DSH's spill policy leaves whole. Older hosts count bytes.
 * @param {any} ctx
 * @returns {number | undefined}
 */
function inlineCharsOf(ctx) {
  const policy = [...ctx.registry.values()].find(({ name }) => name === "spill-policy");
  const { maxInlineTokens, maxInlineBytes } = [...(policy?.fibers ?? [])][0]?.config ?? {};
  // DSH's meter counts four characters as a token, and four tokens for a block.
  return maxInlineTokens === undefined ? maxInlineBytes : 4 * (maxInlineTokens - 4);
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
function shapeResults({ ctx, engine, agents, intercept }) {
  /** @type {WeakMap<Tracked, ResultTracker>} */
  const trackers = new WeakMap();

  agents.each("savings", (tracked) => {
    const tracker = new ResultTracker(engine, tracked);
    trackers.set(tracked, tracker);
    const inlineChars = inlineCharsOf(ctx);
    /** @type {Listener} */
    const shape = async (exec, result, next) => {
      const decision = await next();
      const reachesModel = exec.agent === tracked.agent && exec.parent === undefined;
      if (!reachesModel || decision.kind !== "accept" || "value" in decision) return decision;
      const running = tracked.running.get(exec.callId);
      if (running) running.content = result.content;
      const content = decision.content ?? result.content;
      const shorter = await tracker.shape(exec, content, result.isError, inlineChars);
      return shorter ? { ...decision, content: blocksOf(shorter) } : decision;
    };
    // Inside DSH's spill, so that the engine sees the whole text and the spill's notice stays last.
    intercept("tools/post-execute", shape, { on: tracked, prepend: false });
  });

  agents.onEvent((tracked, event) => trackers.get(tracked)?.observe(event));
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  shapeResults(suite);
  reportCosts(suite);
  restoreResults(suite);
}
