/** Conversions between DSH's shapes and the engine's. */

import { randomUUID } from "node:crypto";

/** @typedef {{provider: string, model: string, effort?: string | null}} Route */

/** The state of a Cordis fiber that runs. */
export const ACTIVE = 2;

/**
 * @param {any} config A call config, a model selection or an agent's options.
 * @returns {Route}
 */
export const routeOf = ({ provider = "", model = "", reasoningEffort }) => ({
  provider,
  model,
  effort: reasoningEffort,
});

/** @param {Route} route */
export const configOf = ({ provider, model, effort }) => ({
  provider,
  model,
  ...(effort ? { reasoningEffort: effort } : {}),
});

/**
 * @param {Route | undefined} one
 * @param {Route | undefined} other
 */
export const sameModel = (one, other) => one?.provider === other?.provider && one?.model === other?.model;

/** @param {any} usage */
export const usageOf = (usage) => ({
  input: usage.inputTokens,
  cacheRead: usage.cacheReadTokens,
  cacheWrite: usage.cacheWriteTokens,
  output: usage.outputTokens,
});

/** @param {any} failure */
export const failureOf = ({ code, message, status, providerRetryAfterMs }) => ({
  code,
  message,
  status,
  retryAfter: providerRetryAfterMs && providerRetryAfterMs / 1000,
});

/** @param {readonly any[]} blocks */
export const textOf = (blocks) =>
  blocks
    .filter((block) => block.type === "text")
    .map((block) => block.text)
    .join("\n");

/**
 * The tool result in a logged message. Some versions of DSH wrap it in a block of its own.
 * @param {any} message
 * @returns {{callId: string, content: readonly any[], isError: boolean}}
 */
export function resultOf(message) {
  const { content, isError = false } =
    message.content[0]?.type === "tool-result" ? message.content[0] : message;
  return { callId: message.source.callId, content, isError };
}

/**
 * Whether a logged event replaces earlier messages, as a compaction or a pruning does.
 * @param {any} event
 */
export const rewritesHistory = ({ type, surfaceOp }) =>
  surfaceOp?.op === "replace" && type !== "system/message";

/** @param {string} text */
export const blocksOf = (text) => [{ type: "text", text }];

/** The kind of source that marks a message as ours. */
export const OURS = "plugin:dshsuite";

/**
 * @param {string} text
 * @param {object} source
 */
export const userMessage = (text, source = { kind: OURS }) => ({
  id: randomUUID(),
  role: "user",
  content: blocksOf(text),
  source,
});

/** @param {{label: string, text: string}} note */
export const noteMessage = ({ label, text }) => userMessage(text, { kind: OURS, label });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error)).toWellFormed();
