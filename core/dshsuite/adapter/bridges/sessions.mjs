/** Creates, resumes, forks and closes sessions as DSH's web client would, and ends a background DSH. */

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeJson } from "../files.mjs";
import { importFromDsh } from "../packages.mjs";
import { userMessage } from "../shapes.mjs";
import { subagentsOf } from "../subagents.mjs";

/** @import { Tracked } from "../tracked.mjs" */

/** Another DSH may be closing the session at this very moment. */
const LOCK_WAITS_MS = [100, 200, 400];
const CLOSING_MS = 5000;

class IsSubagent extends Error {}

/**
 * Store the command that started this DSH, for when `dsh` is not on the PATH.
 * @param {string} home
 */
function recordLauncher(home) {
  if (process.versions.electron) return;
  const script = process.argv[1] ?? "";
  const isPacked = /^(\w:)?[\\/]snapshot[\\/]/.test(script);
  writeJson(join(home, "suite", "launcher.json"), isPacked ? [process.execPath] : [process.execPath, script]);
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine, agents, home, note }) {
  /** @type {Map<string, () => Promise<void>>} What closes each session that we opened. */
  const disposers = new Map();
  ctx.on("agent/disposed", ({ agent }) => disposers.delete(agent.id));
  if (note.profile === "web" && !note.isBackground) recordLauncher(home);

  /** DSH's session controller, once DSH has booted. Its own methods give no way to close a session. */
  async function controller() {
    await Promise.allSettled([ctx.get("loader")?.await()]);
    const found = ctx.get("sessionController");
    if (!found?.agents?.composeAgent) throw new Error("This DSH cannot open sessions for dshsuite.");
    return found;
  }

  /**
   * Open an agent on DSH's root context, where it outlives this plugin.
   * @param {"create" | "resume"} how
   * @param {object} options
   */
  async function open(how, options) {
    const { agents: web } = await controller();
    /** @type {(agentCtx: any, agent: any) => Promise<unknown>} */
    const setup = async (agentCtx, agent) => {
      if (agent.session.header.origin === "subagent") throw new IsSubagent();
      return (await web.composeAgent(web.presetForSession(agent.session))).setup(agentCtx, agent);
    };
    const handle = await ctx.root.agents[how]({ ...options, agentOptions: web.agentOptions(), setup });
    disposers.set(handle.agent.id, () => handle.dispose());
    return handle.agent;
  }

  /**
   * List a session under its folder in the sidebar. Without that it is listed as ungrouped.
   * @param {any} agent
   */
  async function showInSidebar(agent) {
    if (note.isBackground) return;
    try {
      await (await ctx.get("workspaceRegistry").create(agent.session.header.cwd)).attachSession(agent.id);
    } catch {}
  }

  engine.serve("CreateSession", async ({ session, folder, isListed }) => {
    const { agentPreset } = await (await controller()).agents.composeAgent(undefined);
    const agent = await open("create", { sessionId: session, meta: { cwd: folder, agentPreset } });
    if (isListed) showInSidebar(agent);
  });

  engine.serve("ResumeSession", async ({ session }) => {
    for (const wait of [0, ...LOCK_WAITS_MS]) {
      if (wait) await sleep(wait);
      try {
        if (!ctx.agents.get(session)) await open("resume", { resumeSessionId: session });
        return "open";
      } catch (error) {
        const { name } = /** @type {Error} */ (error);
        if (ctx.agents.get(session)) return "open";
        if (error instanceof IsSubagent) return "subagent";
        if (name === "SessionPersistenceNotFoundError") return "missing";
        if (name !== "SessionAlreadyOwnedError") throw error;
      }
    }
    return "held";
  });

  engine.serve("CopySession", async ({ source, session, turn }) => {
    const { meta, events } = await (await controller()).inspect(source);
    const ends = events.filter((/** @type {any} */ { type }) => type === "turn/end");
    const end = turn ? ends.find((/** @type {any} */ { data }) => data.turn === turn) : ends.at(-1);
    if (!end) return false;
    const selected = events.findLast((/** @type {any} */ { type }) => type === "agent-preset/selected");
    const agentPreset = selected?.data.agentPreset ?? meta.agentPreset;
    const { buildForkSeed } = await importFromDsh(ctx, "dsh-session/fork");
    const agent = await open("create", {
      sessionId: session,
      seed: buildForkSeed(events, end.seq),
      inheritedEventCount: end.seq + 1,
      meta: { cwd: meta.cwd, parentSession: source, isSeeded: true, ...(agentPreset && { agentPreset }) },
    });
    showInSidebar(agent);
    return true;
  });

  engine.serve("SetTitle", async ({ title }, tracked) => {
    const accepted = ctx.get("sessionTitle").rename(tracked.agent.session, title);
    await tracked.flush();
    return accepted.title;
  });

  engine.serve("HasPrompt", async (_data, tracked) => {
    await tracked.flush();
    const { inbox } = tracked.agent;
    return Boolean(tracked.projection("turnBoundary")?.lastTurn || inbox.nextStep.length);
  });

  engine.serve("ContinueTurn", async ({ text, evenIfEnded }, tracked) => {
    const { agent } = tracked;
    const end = agent.session.ownEvents().findLast((/** @type {any} */ { type }) => type === "turn/end");
    // A turn that DSH's shutdown has ended, as at a restart of the computer, was not stopped by the user.
    const ending = end?.data.reason?.reason?.kind === "disposed" ? "interrupted" : end?.data.reason?.kind;
    const hasPrompt = [...agent.inbox.nextStep, ...agent.inbox.nextTurn].some(
      ({ source }) => source.kind === "user",
    );
    const hasWork = ending === "interrupted" || (ending !== "aborted" && (hasPrompt || evenIfEnded));
    if (agent.status !== "idle" || !hasWork) return false;
    agent.steer(userMessage(text));
    try {
      const goals = ctx.get("goals");
      const goal = goals?.get(agent);
      if (goal?.phase === "active") goals.resume(agent, { id: goal.id, revision: goal.revision });
    } catch {} // The goal is armed already, or has no rounds left.
    await tracked.flush();
    return true;
  });

  /** @param {string} id */
  const familyOf = (id) => agents.all().filter((each) => each.id === id || each.root === id);

  /** @param {string} id */
  const isInTurn = (id) => familyOf(id).some(({ agent }) => agent.status !== "idle");

  engine.serve("IsInTurn", async (_data, tracked) => {
    await tracked.flush();
    return isInTurn(tracked.id);
  });

  /** @param {Tracked} tracked */
  const hasJob = ({ id }) =>
    (ctx.get("jobs")?.list(id) ?? []).some((/** @type {any} */ job) => job.owner === id && !job.finishedAt);

  engine.serve("IsBusy", (_data, { id }) => isInTurn(id) || familyOf(id).some(hasJob));

  engine.serve("CloseSession", async (_data, { id }) => {
    if (!isInTurn(id)) await disposers.get(id)?.();
  });

  /**
   * Close a session that we opened, and so end its turn and those of its subagents.
   * @param {string} id
   */
  async function closeFamily(id) {
    const agent = ctx.agents.get(id);
    const children = familyOf(id).filter((each) => each.agent.session.header.parentSession === id);
    const ids = children.map((each) => each.id);
    await Promise.all([disposers.get(id)?.(), ids.length && subagentsOf(ctx).drainChildren(agent, ids)]);
  }

  engine.serve("EndHost", async () => {
    // DSH's own shutdown leaves a running turn open in the log, as a crash would.
    const closed = Promise.allSettled([...disposers.keys()].map(closeFamily));
    await Promise.race([closed, sleep(CLOSING_MS, undefined, { ref: false })]);
    setImmediate(() => process.emit("SIGTERM")); // On Windows a real signal would skip DSH's shutdown.
  });
}
