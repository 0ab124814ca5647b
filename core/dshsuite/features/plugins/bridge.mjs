/** Runs local plugins and staged tools. The code for that is imported only when the first one is loaded. */

import { realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Script } from "node:vm";
import { executeWithin } from "../../adapter/define.mjs";
import { ACTIVE, textOf } from "../../adapter/shapes.mjs";
import { READERS, Reach } from "./bridge/reach.mjs";

/** @import { Runner } from "./bridge/runner.mjs" */

const POLL_MS = 20;

/**
 * Before each tool call that may write, record the places that it can write to.
 * @param {import("../../adapter/index.mjs").Suite} suite
 * @param {() => Runner | undefined} runner
 */
function noteReach({ ctx, engine, agents, home, note }, runner) {
  const reach = new Reach(home);
  const harmless = new Set(READERS);
  // Our own tools write only by calling DSH's, and those calls come here too.
  engine.onWelcome(function ownTools({ tools }) {
    for (const { name } of tools) harmless.add(name);
  });
  ctx.on("tools/execute", (exec, next) => {
    const tracked = harmless.has(exec.name) ? undefined : agents.get(exec.agent?.id);
    if (tracked && !runner()?.provides(exec.name)) {
      note.attempt("reach", () =>
        reach.noteCall(tracked, exec.arguments, runner()?.namedIn(String(exec.arguments?.command)) ?? []),
      );
    }
    return next();
  });
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
async function load(suite) {
  const [{ Blame }, { Runner }, { Staging }] = await Promise.all([
    import("./bridge/blame.mjs"),
    import("./bridge/runner.mjs"),
    import("./bridge/staging.mjs"),
  ]);
  const root = join(realpathSync(join(suite.home, "suite")), "plugins", String(suite.note.id));
  const blame = new Blame(suite.ctx);
  return { runner: new Runner(suite, blame, root), staging: new Staging(suite, blame, root) };
}

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect(suite) {
  const { ctx, engine } = suite;
  /** @type {ReturnType<typeof load> | undefined} */
  let loaded;
  /** @type {Runner | undefined} */
  let runner;
  async function parts() {
    loaded ??= load(suite);
    runner = (await loaded).runner;
    return loaded;
  }
  noteReach(suite, () => runner);

  engine.serve("ListPlugins", async () => (await loaded)?.runner.list() ?? []);
  engine.serve("StartPlugin", async (order) => (await parts()).runner.start(order));
  engine.serve("StopPlugin", async ({ name }) => (await loaded)?.runner.stop(name) ?? []);
  engine.serve("ClearRoutes", async ({ prefix }) => (await loaded)?.runner.clearRoutes(prefix) ?? []);

  engine.serve("FollowsPatchFiles", () => ctx.get("hmr") !== undefined);
  engine.serve("AwaitPatchRow", async ({ id, present, deadline }, _tracked, signal) => {
    for (const end = Date.now() + deadline * 1000; Date.now() < end; await sleep(POLL_MS, 0, { signal })) {
      const entry = [...ctx.get("loader").entries()].find(({ options }) => options.id === id);
      if (present ? entry?.fiber?.state === ACTIVE : !entry) return true;
    }
    return false;
  });

  // Compiling runs nothing, so it may come before the user's approval.
  engine.serve("CompileStaged", ({ source }) => void new Script(`(${source}\n)`));
  engine.serve("RunStaged", async ({ tool, input, deadline }) =>
    (await parts()).staging.run(tool, input, deadline),
  );
  engine.serve("OfferStaged", async ({ tools, deadline }, tracked) =>
    (await parts()).staging.offer(tracked, tools, deadline),
  );

  engine.serve("WriteAsAgent", async ({ path, content }, { execution }, signal) => {
    const result = await executeWithin(ctx, execution, "write", { file_path: path, content }, [signal]);
    if (result.isError) throw new Error(textOf(result.content));
  });
}
