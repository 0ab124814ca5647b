/** Runs checks, and reads and halts the goal of a session. */

import { serveShell } from "./bridge/shell.mjs";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  serveShell(suite);

  suite.engine.serve("ReadGoal", (_call, tracked) => {
    const goal = tracked.service("goals")?.get(tracked.agent);
    return goal && goal.phase !== "complete" ? goal.objective : null;
  });

  // Pausing the goal would cancel the turn that is about to end.
  suite.engine.serve("HaltGoal", (_call, tracked) => void tracked.service("goals")?.disarm(tracked.agent));
}
