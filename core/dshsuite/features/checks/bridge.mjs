/** Runs checks. */

import { serveShell } from "./bridge/shell.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  serveShell(suite);
}
