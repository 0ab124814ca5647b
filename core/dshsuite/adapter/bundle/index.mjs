/** The plugin that `dsh plugin add` installs. It prepares an engine in the background, then loads the adapter. */

import { pathToFileURL } from "node:url";
import { Environment } from "./environment.mjs";
import { describe } from "./notice.mjs";

export const name = "dshsuite-bundle";

/** The row that `dshsuite install` writes. Where it is present, the bundle loads nothing. */
const INSTALLED_ROW = "dshsuite";

/**
 * @param {import("../index.mjs").Context} ctx
 * @param {{wheel: string, digest: string}} config
 */
export async function apply(ctx, config) {
  const loader = ctx.get("loader");
  const home = ctx.get("dshHomePath")();
  const environment = new Environment(ctx, home, config);
  /** @type {Promise<string> | undefined} The id of the adapter's entry, while we have it loaded. */
  let loaded;
  let isDisposed = false;

  const isInstalled = () =>
    [...loader.entries()].some((entry) => entry.options.id === INSTALLED_ROW && !entry.disabled);

  /** Load or unload our adapter, so that exactly one runs. */
  async function settle() {
    const isWanted = !isDisposed && !isInstalled();
    const { ready } = environment;
    if (isWanted && ready && !loaded) {
      // As an entry of its own, so that DSH finds its browser half.
      loaded = loader.create({
        name: pathToFileURL(ready.adapter).href,
        config: { python: ready.python, home },
      });
      await loader.resolve(await loaded).fiber?.await();
    } else if (!isWanted && loaded) {
      const entry = loaded;
      loaded = undefined;
      loader.remove(await entry);
    } else if (isWanted && environment.state === "new") {
      void prepare();
    }
  }

  const settleSoon = () => setImmediate(() => settle().catch((error) => ctx.logger.error(error)));

  async function prepare() {
    await environment.prepare();
    if (!environment.ready) console.error(`dshsuite: ${describe(environment, "en")}`);
    settleSoon();
  }

  ctx.inject(["commands"], (scope) => {
    scope.commands.register({
      name: "dshsuite",
      description: "Say whether dshsuite is ready, and how to open its panel.",
      handler() {
        if (isInstalled())
          return { kind: "success", text: "dshsuite is also installed as a command. Run dshsuite-tui." };
        const text = describe(environment, "en");
        if (environment.state !== "failed") return { kind: "success", text };
        void prepare();
        return { kind: "error", text };
      },
    });
  });

  ctx.inject(["connection"], (scope) => {
    scope.connection.fetch?.register({
      path: "/api/dshsuite/bundle",
      methods: ["GET"],
      requestBody: "buffered",
      async fetch(/** @type {Request} */ request) {
        const language = new URL(request.url).searchParams.get("language") ?? "en";
        if (isInstalled()) return Response.json({ state: "ready", text: "" });
        const { state } = environment;
        return Response.json({ state, text: describe(environment, language) });
      },
    });
  });

  ctx.on("internal/plugin", (fiber) => fiber.entry?.options.id === INSTALLED_ROW && settleSoon());
  ctx.effect(() => () => {
    isDisposed = true;
    return settle();
  });
  await settle();
}
