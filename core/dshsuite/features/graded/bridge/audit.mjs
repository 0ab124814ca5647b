/** Serves the audit endpoint of graded runs. Only the web profile has a server. */

import { messageOf } from "../../../adapter/shapes.mjs";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

const VIEWS = ["state", "audit", "sessions"];

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function serveAudit({ ctx, engine, note }) {
  ctx.inject(["webServer", "connection"], (scope) => {
    /**
     * @param {string} view
     * @param {IncomingMessage} request
     * @returns {Promise<[status: number, body: object]>}
     */
    async function answer(view, request) {
      try {
        // DSH's server authenticates nothing by itself.
        const rejection = scope.connection.requestRejection(request);
        if (rejection) return [rejection, { ok: false, reason: "unauthorized" }];
        if (request.method !== "GET") return [405, { ok: false, reason: "method-not-allowed" }];
        const sid = new URLSearchParams(request.url?.split("?")[1]).get("sid");
        const body = await engine.demand("AuditQuery", undefined, { view, sid });
        return body ? [200, body] : [500, { ok: false, reason: "engine-fault" }];
      } catch (error) {
        return [503, { ok: false, reason: messageOf(error) }];
      }
    }

    for (const view of VIEWS) {
      const handler = async (
        /** @type {IncomingMessage} */ request,
        /** @type {ServerResponse} */ response,
      ) => {
        const [status, body] = await answer(view, request);
        response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
        response.end(JSON.stringify(body));
      };
      const route = { kind: "exact", path: `/graded-mode/api/${view}`, handler };
      note.attempt(route.path, () => scope.effect(() => scope.webServer.register(route)));
    }
  });
}
