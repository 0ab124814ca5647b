/**
 * In thinking mode DeepSeek refuses a tool call that comes without reasoning. A reroute can leave one in
 * the history: another model made it, or this one did with thinking off.
 */

import { sameModel } from "../../../adapter/shapes.mjs";

/** DSH reaches every other provider through the library pi-ai. */
const DEEPSEEK_PROVIDERS = ["deepseek-official", "deepseek-account"];
/** Not empty, as DSH 0.1 would leave that out. */
const BLANK_REASONING = { type: "reasoning", text: " " };

/** @param {any} block */
const isCall = (block) => block.type === "tool-call";
/** @param {any} block */
const isReasoning = (block) => block.type === "reasoning" && Boolean(block.text);

/**
 * In the Messages API, pi-ai sends reasoning only if it is signed and the target's own. Other APIs
 * take a message with this source for another model's, as they would have anyway.
 * @param {any} request
 * @param {any[]} content
 */
function piAiSource({ provider, model }, content) {
  const response = {
    kind: "pi-ai",
    version: 2,
    api: "anthropic-messages",
    provider,
    model,
    stopReason: "toolUse",
  };
  const blocks = content.map(({ type }) =>
    type === "reasoning" ? { type, thinkingSignature: "unsigned" } : { type },
  );
  return { kind: "model", provider, model, replayState: { response, blocks } };
}

/**
 * @param {any} request
 * @param {any} message
 */
function messageFor(request, message) {
  if (message.role !== "assistant" || !message.content.some(isCall)) return message;
  const isDirect = DEEPSEEK_PROVIDERS.includes(request.provider);
  const hasReasoning = message.content.some(isReasoning);
  if (hasReasoning && (isDirect || sameModel(message.source, request))) return message;
  const content = hasReasoning ? message.content : [BLANK_REASONING, ...message.content];
  // A replay state describes the blocks by their position, so the old one no longer fits.
  const source = isDirect ? { ...message.source, replayState: undefined } : piAiSource(request, content);
  return { ...message, source, content };
}

/**
 * A copy of the request that DeepSeek accepts, or the request itself if it needs no change.
 * @param {any} request
 */
export function withReasoning(request) {
  const isDeepSeek = DEEPSEEK_PROVIDERS.includes(request.provider) || /deepseek/i.test(request.model);
  if (!isDeepSeek || request.reasoningEffort === "off") return request;
  /** @type {any[]} */
  const messages = request.messages.map((/** @type {any} */ message) => messageFor(request, message));
  const isSame = messages.every((message, index) => message === request.messages[index]);
  return isSame ? request : { ...request, messages };
}
