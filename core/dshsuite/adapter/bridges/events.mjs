/** Reports the events of a session's log that more than one feature needs. */

import { OURS, routeOf, textOf, usageOf } from "../shapes.mjs";

const BILLED = new Set(["assistant/message", "assistant/attempt", "compaction/summary"]);

/**
 * The engine's `UsageReported` for a logged event, if the event was billed.
 * @param {import("../tracked.mjs").Tracked} tracked
 * @param {any} event
 */
function usageReportOf(tracked, { type, data, time }) {
  if (!BILLED.has(type)) return undefined;
  const usage =
    data.usage ?? data.stream?.findLast((/** @type {any} */ item) => item.chunk?.usage)?.chunk.usage;
  if (!usage) return undefined;
  let kind = "attempt";
  if (type === "compaction/summary") kind = "compaction";
  else if (type === "assistant/message" && data.usage) kind = "reply";
  const { persona, only } = tracked.plan ?? {};
  const route = tracked.routeOfCall(data);
  return {
    kind,
    at: time / 1000,
    route,
    usage: usageOf(usage),
    origin: tracked.origin.choice,
    persona,
    only,
  };
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ engine, agents }) {
  agents.onEvent((tracked, event) => {
    const { type, data, time } = event;
    const report = usageReportOf(tracked, event);
    if (report) engine.tell("UsageReported", tracked, report);
    if (type === "model/selection") tracked.origin.pick(routeOf(data), time / 1000);
    if (type === "model/selection" || type === "plan/mode") {
      // DSH's projections see the event only after its listeners have.
      queueMicrotask(() => engine.ask("SituationChanged", tracked));
    } else if (type === "turn/end") {
      engine.tell("TurnEnded", tracked, { reason: data.reason?.kind ?? "completed" });
    } else if (type === "compaction/summary") {
      engine.tell("ContextCompacted", tracked);
    } else if (type === "user/message" && data.source?.kind === OURS) {
      engine.tell("NoteLogged", tracked, { label: data.source.label, text: textOf(data.content) });
    }
  });
}
