/** Lists DSH's providers, discovers their models and stores their keys. The engine never gets a key. */

import { connect as openSocket } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf } from "../../adapter/shapes.mjs";

const PROVIDERS_ROW = "llm-pi-ai";
/** A shorter key is a placeholder, and may well be an ordinary word of a message. */
const SHORTEST_SECRET = 10;

/**
 * The message with the key masked, as providers may quote a key that they reject.
 * @param {string} message
 * @param {string | undefined} key
 */
const withoutKey = (message, key) =>
  key && key.length >= SHORTEST_SECRET ? message.replaceAll(key, "[key]") : message;

/**
 * Collect a key from the panel or the command that was given it.
 * @param {{port: number, token: string}} ticket
 */
async function collect({ port, token }) {
  const socket = openSocket({ port, host: "127.0.0.1" });
  socket.write(token);
  return text(socket);
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine }) {
  /**
   * Serve a host call once DSH has booted. Our engine may be up before DSH's other plugins are.
   * @param {string} topic
   * @param {Parameters<typeof engine.serve>[1]} server
   */
  function serveAfterBoot(topic, server) {
    engine.serve(topic, async (...values) => {
      await Promise.allSettled([ctx.get("loader")?.await()]);
      return server(...values);
    });
  }

  /** @returns {any[]} */
  const directory = () => ctx.llm.listConfigurableProviders?.() ?? [];

  /** @param {string | undefined} id */
  const rowOf = (id) => [...(ctx.get("loader")?.entries() ?? [])].find((entry) => entry.options.id === id);

  /**
   * Where a provider is configured, and what its key is called.
   * @param {string} id
   * @returns {{settingsRow?: string, keyName?: string}}
   */
  function settingsOf(id) {
    const { settingsNs, settingsPath = [] } = directory().find((entry) => entry.provider === id) ?? {};
    let value = rowOf(settingsNs)?.fiber?.config;
    for (const field of [...settingsPath, "apiKeyEnv"]) {
      value = value?.[field];
      if (typeof value?.get === "function") value = value.get(); // A field that can change while DSH runs.
    }
    return { settingsRow: settingsNs, keyName: typeof value === "string" ? value : undefined };
  }

  /**
   * A key and its source. The headless profile has no credentials store, and reads the environment alone.
   * @param {string | undefined} keyName
   * @returns {Promise<{value?: string, source?: string} | undefined>}
   */
  async function findKey(keyName) {
    if (!keyName) return undefined;
    const credentials = ctx.get("credentials");
    return credentials ? credentials.resolve(keyName) : { value: process.env[keyName] };
  }

  /**
   * @param {string} id
   * @param {string | undefined} keyName
   */
  async function keyState(id, keyName) {
    const key = await findKey(keyName);
    if (key?.value) return key.source === "file" ? "stored" : "environment";
    if (!keyName && id !== "deepseek-account") return "unknown";
    // A provider lists no models while it lacks its key, or is signed out.
    const models = await ctx.llm.listModels(id).catch(() => undefined);
    return (keyName && ctx.get("credentials")) || models?.length === 0 ? "missing" : "unknown";
  }

  /** @param {{id: string}} provider */
  async function describe({ id }) {
    const settings = settingsOf(id);
    return { id, key: await keyState(id, settings.keyName), ...settings };
  }

  serveAfterBoot("SurveyProviders", async () => ({
    providers: await Promise.all(ctx.llm.listProviders().map(describe)),
    offered: directory()
      .filter((entry) => entry.settingsNs === PROVIDERS_ROW && !entry.declared)
      .map((entry) => entry.provider),
    default: ctx.get("agentDefaultModel")?.currentSelection?.(),
  }));

  serveAfterBoot("ReloadPatchFiles", async () => {
    // The editor catches up with the files before it asks for a change, and has no call for that alone.
    const noChange = new Error("no change");
    const abandon = () => {
      throw noChange;
    };
    await ctx
      .get("configEditor")
      ?.edit(rowOf(PROVIDERS_ROW), abandon)
      .catch((/** @type {unknown} */ error) => {
        if (error !== noChange) throw error;
      });
  });

  serveAfterBoot("DiscoverModels", async ({ url, api, keyName, ticket }, _tracked, signal) => {
    const apiKey = ticket ? await collect(ticket) : (await findKey(keyName))?.value;
    try {
      return await ctx.llm.discoverModels(PROVIDERS_ROW, { baseURL: url, api, apiKey }, signal);
    } catch (error) {
      throw new Error(withoutKey(messageOf(error), apiKey));
    }
  });

  serveAfterBoot("StoreKey", async ({ keyName, ticket }) => {
    await ctx.get("credentials").set(keyName, await collect(ticket));
  });

  serveAfterBoot("ForgetKey", async ({ keyName }) => {
    await ctx.get("credentials").unset(keyName);
  });

  /**
   * @param {any} chunk The end of a stream that failed.
   * @param {string} provider
   */
  async function maskedFailure(chunk, provider) {
    const { failure } = chunk.reason;
    const message = withoutKey(failure.message, (await findKey(settingsOf(provider).keyName))?.value);
    return { ...chunk, reason: { ...chunk.reason, failure: { ...failure, message } } };
  }

  // Masked at the source, as a failure's text goes on to the engine, the panel and DSH's log.
  ctx.on("llm/stream", async function* (options, next) {
    for await (const chunk of next()) {
      yield chunk.reason?.failure ? await maskedFailure(chunk, options.provider).catch(() => chunk) : chunk;
    }
  });
}
