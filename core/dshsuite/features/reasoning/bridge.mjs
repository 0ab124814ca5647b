/** Reads DSH's minimal preset and an agent's tools for the reasoning router. */

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";

const MINIMAL_PRESET = "@deepseek-ai/dsh-web-app/presets/minimal.patch.yml";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine }) {
  // Read as a file, since only the web profile loads presets.
  engine.serve("ReadMinimalPreset", () =>
    readFile(createRequire(ctx.get("profileContext").installAnchor).resolve(MINIMAL_PRESET), "utf8"),
  );

  engine.serve("ListAgentTools", (_data, { agent }) => ctx.tools.schemas(agent));
}
