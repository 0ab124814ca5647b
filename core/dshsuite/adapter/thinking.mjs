/**
 * In thinking mode DeepSeek refuses a tool call that has no reasoning. A reroute can leave one in the
 * history: another model made it, or this one did with thinking off.
 */

/** Not empty, as DSH 0.1 would leave that out. */
const BLANK_REASONING = { type: "reasoning", text: " " };

/** @param {any} message */
const lacksReasoning = ({ role, content }) =>
  role === "assistant" &&
  content.some((/** @type {any} */ block) => block.type === "tool-call") &&
  !content.some((/** @type {any} */ block) => block.type === "reasoning" && block.text);

/** @param {any} message */
const withBlankReasoning = (message) => ({
  ...message,
  // The replay state describes the blocks by their position.
  source: { ...message.source, replayState: undefined },
  content: [BLANK_REASONING, ...message.content],
});

/**
 * A copy of the request that DeepSeek accepts, or the request itself if it needs no change.
 * @param {any} request
 */
export function withReasoning(request) {
  const { provider, reasoningEffort, messages } = request;
  if (!provider.startsWith("deepseek") || reasoningEffort === "off") return request;
  if (!messages.some(lacksReasoning)) return request;
  const mend = (/** @type {any} */ message) =>
    lacksReasoning(message) ? withBlankReasoning(message) : message;
  return { ...request, messages: messages.map(mend) };
}
