/** Notes where this DSH keeps its session logs, if that is not the usual folder. */

import { hash } from "node:crypto";
import { join } from "node:path";
import { writeJson } from "../files.mjs";

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, agents, home }) {
  const known = new Set([join(home, "sessions")]);

  agents.each("log folder", () => {
    const root = ctx.get("sessionPersistence")?.root;
    if (typeof root !== "string" || known.has(root)) return;
    known.add(root);
    writeJson(join(home, "suite", "log-roots", `${hash("sha1", root)}.json`), root);
  });
}
