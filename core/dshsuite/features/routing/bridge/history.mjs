/** Lists the tool calls that a session and its subagents have made, from DSH's own log. */

import { resultOf } from "../../../adapter/shapes.mjs";

/** @import { Tracked } from "../../../adapter/tracked.mjs" */
/** @typedef {{id: string, time: number, name: string, arguments: unknown}} Call */

/**
 * @param {Tracked} tracked
 * @returns {Generator<Call>} Its calls that did not end in an error.
 */
function* ownCalls({ agent }) {
  const open = new Map();
  for (const { type, time, data } of agent.session.snapshotEvents()) {
    if (type === "tool/call") open.set(data.callId, data);
    else if (type === "tool/ptc-dispatch" && !data.isError) {
      yield { id: data.subCallId, time, name: data.name, arguments: data.arguments };
    } else if (type === "tool/result") {
      const { callId: id, isError } = resultOf(data.message);
      const call = open.get(id);
      open.delete(id); // A pruned result is logged a second time.
      if (call && !isError) yield { id, time, name: call.name, arguments: call.arguments };
    }
  }
}

/** @param {unknown} logged JSON text for a model's own call, and data for one made from code. */
function argumentsOf(logged) {
  try {
    return { ...(typeof logged === "string" ? JSON.parse(logged) : logged) };
  } catch {
    return {};
  }
}

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function serveCallHistory({ engine, agents }) {
  /** @type {WeakMap<Tracked, {open: Set<Tracked>, ended: Call[]}>} */
  const children = new WeakMap();

  /**
   * @param {Tracked} tracked
   * @returns {Call[]}
   */
  function allCalls(tracked) {
    const { open = [], ended = [] } = children.get(tracked) ?? {};
    const calls = [...ownCalls(tracked), ...ended, ...[...open].flatMap(allCalls)];
    // A fork's log repeats its parent's, and a resumed child's its own.
    return [...new Map(calls.map((call) => [`${call.time} ${call.id}`, call])).values()];
  }

  agents.each("past calls", (tracked) => {
    children.set(tracked, { open: new Set(), ended: [] });
    const siblings = tracked.parent && children.get(tracked.parent);
    if (!siblings) return;
    siblings.open.add(tracked);
    agents.attach(tracked, () => () => {
      if (siblings.open.delete(tracked)) siblings.ended = siblings.ended.concat(allCalls(tracked));
    });
  });

  engine.serve("ListPastCalls", ({ names }, tracked) =>
    allCalls(tracked)
      .filter((call) => names.includes(call.name))
      .sort((one, other) => one.time - other.time)
      .map((call) => ({ name: call.name, arguments: argumentsOf(call.arguments) })),
  );
}
