/** Tool calls: the engine may deny one, and hears how each ended. */

import { createHash } from "node:crypto";
import { textOf } from "../shapes.mjs";

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, intercept }) {
  intercept("tools/pre-execute", async (/** @type {any} */ exec, /** @type {() => any} */ next) => {
    const tracked = agents.get(exec.agent?.id);
    if (!tracked) return next();
    const call = {
      callId: exec.callId,
      name: exec.name,
      arguments: exec.arguments ?? null,
      fromCode: exec.parent !== undefined,
      cwd: ctx.get("workingDirectory")?.get(exec.agent.session),
    };
    const denial = await engine.ask("ToolCall", tracked, call, exec.signal);
    return denial ? { kind: "deny", reason: denial.reason } : next();
  });

  ctx.on("tools/result", (/** @type {any} */ exec, /** @type {any} */ result) => {
    const tracked = agents.get(exec.agent?.id);
    if (!tracked || exec.parent !== undefined || !engine.wants("ToolFinished")) return;
    const { value } = result;
    // The value, not the text: we may have shortened a repeated result.
    const outcome = JSON.stringify([exec.name, exec.arguments, value ?? textOf(result.content)]);
    engine.tell("ToolFinished", tracked, {
      callId: exec.callId,
      name: exec.name,
      failed: result.isError || Boolean(value?.exitCode),
      fingerprint: createHash("sha1").update(outcome).digest("base64"),
      path: typeof value?.path === "string" ? value.path : undefined,
    });
  });
}
