/** Starts the process that works off the queue. */

import { spawn } from "node:child_process";
import { join } from "node:path";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ engine, home }) {
  engine.serve("StartDispatcher", ({ command: [program, ...options] }) => {
    const place = { cwd: join(home, "suite"), env: { ...process.env, DSH_HOME: home } };
    const child = spawn(program, options, { ...place, detached: true, windowsHide: true, stdio: "ignore" });
    child.on("error", () => {}); // The next panel tries again.
    child.unref();
  });
}
