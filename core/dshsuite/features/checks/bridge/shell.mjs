/** Runs a command through DSH's own tool pipeline, so that its sandbox and approvals apply. */

import { randomUUID } from "node:crypto";
import { executeWithin } from "../../../adapter/define.mjs";
import { textOf } from "../../../adapter/shapes.mjs";

/** How long after its timeout a shell that takes none is interrupted. */
const GRACE_MS = 1000;
/** The running one, which may be Windows PowerShell. */
const POWERSHELL = "& (Get-Process -Id $PID).Path";

/**
 * Wraps a command in a subshell, as a persistent shell stays in the model's last folder and ends at `exit`.
 * @type {Record<string, (command: string, folder: string) => string>}
 */
const isolated = {
  bash: (command, folder) => `(cd '${folder.replaceAll("'", "'\\''")}' || exit\n${command}\n)`,
  // DSH reports neither a failed cmdlet nor a wait for input, and both would look like success.
  pwsh: (command, folder) =>
    [
      `$null | ${POWERSHELL} -NoProfile -NonInteractive -OutputFormat Text -Command {`,
      `Set-Location -ErrorAction Stop -LiteralPath '${folder.replace(/['‘-‛]/g, "$&$&")}'`,
      command,
      "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }; exit [int]$LASTEXITCODE }",
    ].join("\n"),
};

/** @param {any} result The result of a shell call. */
function reportOf({ isError, value, content }) {
  if (isError) return { wasRefused: true, output: textOf(content) };
  if (value.kind === "promoted") return { timedOut: true, output: value.output };
  const { stdout, stderr, exitCode, timedOut } = value;
  const isComplete = stdout && (timedOut || Number.isInteger(exitCode));
  if (!isComplete) return { exitCode, timedOut, output: textOf(content) };
  return { exitCode, timedOut, output: stdout.text, errors: stderr.text };
}

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function serveShell({ ctx, engine }) {
  engine.serve("CallShell", async ({ command, timeout, description, folder }, tracked, cancelled) => {
    const { agent } = tracked;
    // Outside our tools the call is still marked as nested, as the `ptc` preset allows no other.
    const execution = tracked.execution ?? {
      agent,
      callId: randomUUID(),
      token: Symbol(),
      signal: cancelled,
    };
    const timeoutMs = Math.ceil(timeout * 1000);
    const overdue = AbortSignal.timeout(timeoutMs + GRACE_MS);
    /** @type {(name: string, input: object, ...signals: AbortSignal[]) => Promise<any>} */
    const nested = (name, input, ...signals) =>
      executeWithin(ctx, execution, name, input, [cancelled, ...signals]);

    const shell = ctx.tools.get("bash", agent) || !ctx.tools.get("pwsh", agent) ? "bash" : "pwsh";
    const workdir = folder ?? agent.session.header.cwd;
    const persistent = !ctx.tools.get(shell, agent)?.parameters.properties?.timeoutMs;
    const result = persistent
      ? await nested(shell, { command: workdir ? isolated[shell](command, workdir) : command }, overdue)
      : await nested(shell, { command, description, timeoutMs, workdir });
    // Left alone, it would run on as a job and wake the model when it ends.
    if (result.value?.kind === "promoted") await nested("job_kill", { job_id: result.value.jobId });
    const report = persistent && overdue.aborted ? { timedOut: true, output: "" } : reportOf(result);
    cancelled.throwIfAborted(); // An interrupted `pwsh` says nothing, as it does of success.
    execution.signal.throwIfAborted();
    return { ...report, shell, isPersistent: persistent };
  });
}
