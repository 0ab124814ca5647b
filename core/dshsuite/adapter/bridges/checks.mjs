/** Runs a plan's check through DSH's own tool pipeline, so that its sandbox and approvals apply. */

import { executeWithin } from "../define.mjs";
import { textOf } from "../shapes.mjs";

/** How long after its timeout a shell that takes none is interrupted. */
const GRACE_MS = 1000;
const LAST_LINE = /\s*\[Command finished with exit code (\d+)\]\s*$/;

/**
 * A persistent shell keeps the folder that the model left it in, and would end at an `exit`.
 * @type {Record<string, (command: string, folder: string) => string>}
 */
const isolated = {
  bash: (command, folder) => `(cd '${folder.replaceAll("'", "'\\''")}' || exit\n${command}\n)`,
  pwsh: (command, folder) => `Set-Location -LiteralPath '${folder.replaceAll("'", "''")}'\n${command}`,
};

/** @param {any} result The result of a shell call. */
function outcomeOf({ isError, value, content }) {
  if (isError) return { outcome: "blocked", output: textOf(content) };
  if (value.kind === "promoted") return { outcome: "timeout", output: value.output };
  const text = value.stdout ? undefined : textOf(content);
  const exitCode = text === undefined ? value.exitCode : Number(text.match(LAST_LINE)?.[1] ?? Number.NaN);
  const output = text?.replace(LAST_LINE, "") ?? `${value.stdout.text}${value.stderr.text}`;
  if (value.timedOut) return { outcome: "timeout", output };
  if (!Number.isInteger(exitCode)) return { outcome: "blocked", output: textOf(content) };
  return { outcome: exitCode === 0 ? "passed" : "failed", exitCode, output };
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, engine }) {
  engine.serve("RunCheck", async ({ command, timeout, keep }, { agent, execution }, cancelled) => {
    if (!execution) throw new Error("A check runs only inside a call of mark_task.");
    const timeoutMs = Math.ceil(timeout * 1000);
    const overdue = AbortSignal.timeout(timeoutMs + GRACE_MS);
    /** @type {(name: string, input: object, ...signals: AbortSignal[]) => Promise<any>} */
    const nested = (name, input, ...signals) =>
      executeWithin(ctx, execution, name, input, [cancelled, ...signals]);

    const shell = ctx.tools.get("bash", agent) || !ctx.tools.get("pwsh", agent) ? "bash" : "pwsh";
    const workdir = agent.session.header.cwd;
    const persistent = !ctx.tools.get(shell, agent)?.parameters.properties?.timeoutMs;
    const result = persistent
      ? await nested(shell, { command: workdir ? isolated[shell](command, workdir) : command }, overdue)
      : await nested(shell, { command, description: "Run the plan's check", timeoutMs, workdir });
    // Left alone, it would run on as a job and wake the model when it ends.
    if (result.value?.kind === "promoted") await nested("job_kill", { job_id: result.value.jobId });
    const found = persistent && overdue.aborted ? { outcome: "timeout", output: "" } : outcomeOf(result);
    return { ...found, command, output: found.output.trimEnd().slice(-keep) };
  });
}
