/** Reports the logged events that affect the prefix cache, and a session's to-do list. */

import { rewritesHistory, textOf, usageOf } from "../../../adapter/shapes.mjs";

/** @param {any} header */
const toolsIn = (header) => header.tools?.map((/** @type {any} */ tool) => tool.name) ?? [];

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function reportCosts({ engine, agents }) {
  agents.onEvent((tracked, event) => {
    const { type, data, surfaceOp } = event;
    if (rewritesHistory(event)) engine.tell("HistoryRewritten", tracked);
    if (type === "request/header") {
      engine.tell("ToolsSent", tracked, { names: toolsIn(data.header) });
    } else if (type === "system/message") {
      const text = textOf(data.message.content);
      engine.tell("SystemSent", tracked, {
        text,
        isAppended: surfaceOp === "append",
        persona: tracked.plan?.persona,
      });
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
      route: tracked.routeOfCall(event.data),
      usage: usageOf(event.data.usage),
      tools: toolsIn(session.requestHeader()),
      wasRerouted: tracked.origin.rerouted,
    };
  });
}
