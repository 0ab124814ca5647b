/** Holds each call that may write until its checkpoint is taken, and reports when it has stopped writing. */

/** @import { Tracked } from "../../adapter/tracked.mjs" */

/**
 * @typedef {object} Write
 * @property {string} call
 * @property {Tracked} tracked
 * @property {Set<unknown>} holds The call itself until it has its result, and the jobs that it has started.
 */

const COMMAND_CHARACTERS = 20_000;

/** @param {unknown} value */
const textOrNothing = (value) => (typeof value === "string" ? value.slice(0, COMMAND_CHARACTERS) : undefined);

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, intercept }) {
  /** @type {Set<string>} */
  let reading = new Set();
  /** @type {Set<Write>} */
  const writes = new Set();

  engine.onWelcome(async function readingTools() {
    reading = new Set(await engine.ask("ListReadingTools", undefined));
  });

  /**
   * @param {Write} write
   * @param {unknown} hold The call, or the id of a job.
   */
  function release(write, hold) {
    if (!write.holds.delete(hold)) return;
    if (!write.holds.size) writes.delete(write);
    if (!agents.get(write.tracked.id)) return;
    // Asked, though nothing waits for the answer, so that an engine that replaces a lost one hears it too.
    if (!write.holds.size) engine.ask("WriteFinished", write.tracked, { call: write.call });
    else if (typeof hold !== "string") engine.ask("WriteDetached", write.tracked, { call: write.call });
  }

  // This comes after any approval, during which the user may edit files.
  intercept("tools/execute", async (exec, next) => {
    const tracked = agents.get(exec.agent?.id);
    if (!tracked || reading.has(exec.name)) return next();
    const { file_path, path, command, code } = exec.arguments ?? {};
    const starting = {
      call: exec.callId,
      tool: exec.name,
      turn: (agents.get(tracked.root) ?? tracked).projection("turnBoundary")?.lastTurn || 1,
      path: textOrNothing(file_path ?? path),
      command: textOrNothing(command ?? code),
      cwd: tracked.cwd,
      arguments: Object.keys(exec.arguments ?? {}),
    };
    const write = { call: exec.callId, tracked, holds: new Set([exec]) };
    writes.add(write);
    try {
      await engine.ask("WriteStarting", tracked, starting, exec.signal);
      return await next();
    } finally {
      release(write, exec);
    }
  });

  agents.onEvent((tracked, { type, data }) => {
    if (type === "turn/start" && !tracked.parentId) {
      const running = [...writes]
        .filter((write) => write.tracked.root === tracked.id)
        .map(({ call }) => call);
      engine.tell("TurnStarted", tracked, { turn: data.turn, running });
    } else if (type === "job/registered" || type === "job/settled") {
      const write = [...writes].find(
        (each) => each.tracked === tracked && each.call === data.toolCall?.callId,
      );
      if (type === "job/registered") write?.holds.add(data.jobId);
      else if (write) release(write, data.jobId);
    }
  });

  ctx.on("agent/disposed", ({ agent }) => {
    for (const write of writes) if (write.tracked.agent === agent) writes.delete(write);
  });
}
