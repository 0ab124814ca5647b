/** Reports the logged events that bear on a bill, and the to-do list that a session leaves behind. */

import { OURS, routeOf, sameModel, textOf, usageOf } from "../../../adapter/shapes.mjs";

/** @import { Tracked } from "../../../adapter/tracked.mjs" */

const BILLED = new Set(["assistant/message", "assistant/attempt", "compaction/summary"]);

/** @param {any} data Of a billed event. */
const usageIn = (data) =>
  data.usage ?? data.stream?.findLast((/** @type {any} */ item) => item.chunk?.usage)?.chunk.usage;

/** @param {any} header */
const toolsIn = (header) => header.tools?.map((/** @type {any} */ tool) => tool.name) ?? [];

/** @param {any} event */
const rewritesHistory = ({ type, surfaceOp }) => surfaceOp?.op === "replace" && type !== "system/message";

/**
 * A reply names its model, but not its effort.
 * @param {Tracked} tracked
 * @param {any} data Of a billed event.
 */
function routeIn({ lastRoute, origin }, data) {
  const named = routeOf(data.message?.source ?? data);
  if (!named.model) return lastRoute;
  return [lastRoute, origin.choice.route].find((route) => sameModel(route, named)) ?? named;
}

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function reportCosts({ engine, agents }) {
  agents.onEvent((tracked, event) => {
    const { type, data, time, surfaceOp } = event;
    const { persona, only } = tracked.plan ?? {};
    if (rewritesHistory(event)) engine.tell("HistoryRewritten", tracked);
    if (BILLED.has(type) && usageIn(data)) {
      engine.tell("CallLogged", tracked, {
        at: time / 1000,
        route: routeIn(tracked, data),
        usage: usageOf(usageIn(data)),
        origin: tracked.origin.choice,
        isCompaction: type === "compaction/summary",
        persona,
        only,
      });
    } else if (type === "request/header") {
      engine.tell("ToolsSent", tracked, { names: toolsIn(data.header) });
    } else if (type === "system/message") {
      const text = textOf(data.message.content);
      engine.tell("SystemSent", tracked, { text, isAppended: surfaceOp === "append", persona });
    } else if (type === "user/message" && data.source?.kind === OURS) {
      engine.tell("NoteSent", tracked, { label: data.source.label, text: textOf(data.content) });
    } else if (type === "todo/write") {
      engine.tell("TodosWritten", tracked, { todos: data.todos });
    }
  });

  engine.serve("ReadLastRequest", (_data, tracked) => {
    const { session } = tracked.agent;
    const isReply = (/** @type {any} */ { type, data }) => type === "assistant/message" && data.usage;
    const event = session
      .snapshotEvents()
      .findLast((/** @type {any} */ each) => isReply(each) || rewritesHistory(each));
    if (!event || !isReply(event)) return null;
    return {
      at: event.time / 1000,
      route: routeIn(tracked, event.data),
      usage: usageOf(event.data.usage),
      tools: toolsIn(session.requestHeader()),
      wasRerouted: tracked.origin.rerouted,
    };
  });
}
