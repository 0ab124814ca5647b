/** Serves each session's chip to DSH's web UI, behind DSH's own sign-in and origin check. */

import { messageOf } from "../../adapter/shapes.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine, agents }) {
  /** @param {Request} request */
  async function readChip(request) {
    const query = new URL(request.url).searchParams;
    const tracked = agents.get(query.get("session") ?? undefined);
    if (!tracked) return [];
    try {
      return await engine.demand("ReadChip", tracked, { language: query.get("language") ?? "en" });
    } catch (error) {
      return [{ name: "fault", label: "dshsuite ✕", tone: "error", lines: [{ text: messageOf(error) }] }];
    }
  }

  ctx.inject(["connection"], (scope) => {
    scope.connection.fetch?.register({
      path: "/api/dshsuite/chip",
      methods: ["GET"],
      requestBody: "buffered",
      fetch: async (/** @type {Request} */ request) =>
        Response.json(await readChip(request), { headers: { "cache-control": "no-store" } }),
    });
  });
}
