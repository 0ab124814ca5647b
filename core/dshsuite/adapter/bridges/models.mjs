/** Serves DSH's model catalog, and makes single model calls for the engine. */

import { blocksOf, configOf, failureOf, usageOf } from "../shapes.mjs";
import { watchForStall } from "../stalls.mjs";

/** A provider lists no models until it has its key. */
const CATALOG_EVENTS = [
  "llm/adapters-updated",
  "settings/document-updated",
  "app-boot/config-reload",
  "credentials/reference-updated",
  "credentials/record-updated",
];

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine }) {
  /** @param {{provider: string, model: string}} target */
  async function describe({ provider, model }) {
    try {
      const info = await ctx.llm.resolveModelInfo(provider, model);
      return {
        provider,
        model,
        efforts: info.reasoning?.efforts.map((/** @type {any} */ effort) => effort.id),
        defaultEffort: info.reasoning?.defaultEffort,
        contextWindow: info.context?.contextWindow,
        maxOutput: info.defaultMaxTokens,
        takesImages: info.inputModalities?.includes("image"),
      };
    } catch {
      return null;
    }
  }

  /** @param {{id: string}} provider */
  async function modelsOf({ id: provider }) {
    const listed = await ctx.llm.listModels(provider).catch(() => []);
    return Promise.all(listed.map((/** @type {any} */ { id: model }) => describe({ provider, model })));
  }

  engine.serve("DescribeModel", describe);
  engine.serve("ListModels", async () => {
    const lists = await Promise.all(ctx.llm.listProviders().map(modelsOf));
    return lists.flat().filter(Boolean);
  });

  for (const event of CATALOG_EVENTS) ctx.on(event, () => engine.post({ topic: "CatalogChanged", data: {} }));

  engine.serve("CallModel", async ({ route, system, prompt, maxTokens, stallTimeout }, _tracked, signal) => {
    /** @type {Record<string, any>} The engine's `Reply`. */
    const reply = { route, text: "", reasoningChars: 0, finish: "aborted" };
    const messages = [{ role: "user", content: blocksOf(prompt) }];
    const limit = maxTokens ? { maxTokens } : {};
    const request = { ...configOf(route), ...limit, system, messages, signal };
    for await (const chunk of watchForStall((watched) => ctx.llm.stream(watched), request, stallTimeout)) {
      if (chunk.type === "text-delta") reply.text += chunk.text;
      if (chunk.type === "reasoning-delta") reply.reasoningChars += chunk.text.length;
      if (chunk.type === "usage") reply.usage = usageOf(chunk.usage);
      if (chunk.type === "finish") {
        reply.finish = chunk.reason.kind;
        reply.failure = chunk.reason.failure && failureOf(chunk.reason.failure);
      }
    }
    return reply;
  });
}
