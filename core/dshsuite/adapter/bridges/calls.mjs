/** Lets the engine deny a tool call, and tells it how each call ended. */

import { hash } from "node:crypto";
import { textOf } from "../shapes.mjs";

const MAX_DEPTH = 64;
const ARGUMENT_CHARACTERS = 600;
const RESULT_CHARACTERS = 2000;

/**
 * The start of a call and the end of its result.
 * @param {any} exec
 * @param {readonly any[]} content
 */
function excerptOf(exec, content) {
  const call = JSON.stringify(exec.arguments ?? null).slice(0, ARGUMENT_CHARACTERS);
  return `${exec.name} ${call}\n${textOf(content).slice(-RESULT_CHARACTERS)}`.toWellFormed();
}

/**
 * A copy with all below `MAX_DEPTH` cut off. The engine could not parse a deeper call, and so not judge it.
 * @param {any} value
 * @returns {unknown}
 */
function shallow(value, depth = 0) {
  if (value === null || typeof value !== "object") return value;
  if (depth === MAX_DEPTH) return null;
  if (Array.isArray(value)) return value.map((item) => shallow(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shallow(item, depth + 1)]));
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, intercept }) {
  intercept("tools/pre-execute", async (exec, next) => {
    const tracked = agents.get(exec.agent?.id);
    if (!tracked) return next();
    const call = {
      name: exec.name,
      arguments: shallow(exec.arguments ?? null),
      fromCode: exec.parent !== undefined,
      cwd: tracked.cwd,
    };
    tracked.running.set(exec.callId, { arguments: call.arguments });
    const denial = await engine.ask("ToolCall", tracked, call, exec.signal);
    return denial ? { kind: "deny", reason: denial.reason } : next();
  });

  ctx.on("tools/result", (exec, result) => {
    const tracked = agents.get(exec.agent?.id);
    if (!tracked) return;
    const { isError, value } = result;
    const modelsCall = tracked.running.get(exec.rootCallId ?? exec.callId);
    if (modelsCall && exec.arguments?.wait === true && value?.job?.status === "running") {
      modelsCall.awaitedJob = true;
    }
    tracked.running.delete(exec.callId);
    if (exec.parent !== undefined) return;
    const content = modelsCall?.content ?? result.content;
    const exitCode = Number.isInteger(value?.exitCode) ? value.exitCode : undefined;
    engine.tell("ToolFinished", tracked, {
      name: exec.name,
      fingerprint: hash("sha1", JSON.stringify([exec.name, exec.arguments, content]), "base64"),
      isError,
      exitCode,
      hasStderr: Boolean(value?.stderr?.text),
      excerpt: isError || exitCode ? excerptOf(exec, content) : undefined,
      path: typeof value?.path === "string" ? value.path : undefined,
      awaitedJob: modelsCall?.awaitedJob,
    });
  });
}
