/**
 * Keeps DSH's own git out of isolated copies.
 *
 * For its card of changed files, the web profile runs `git add` after each turn, outside the sandbox, and so
 * runs whatever filter a model has set in the repository. In a folder with no repository it lists only the
 * edits of its file tools. An agent's commands start a shell, not git, so they are not affected.
 */

import { realpathSync } from "node:fs";
import { devNull } from "node:os";
import { join, parse, sep } from "node:path";

/** @param {import("../../adapter/index.mjs").Suite} suite */
export function connect({ ctx, home }) {
  /** @param {string} folder */
  function isInCopy(folder) {
    try {
      return realpathSync.native(folder).startsWith(realpathSync.native(join(home, "isolated")) + sep);
    } catch {
      return false; // There are no copies.
    }
  }

  ctx.inject(["subprocess"], (scope) => {
    const service = scope.subprocess[Symbol.for("cordis.original")] ?? scope.subprocess;
    const { spawn } = service;
    scope.effect(() => {
      service.spawn = function (/** @type {any} */ spec) {
        const isKeptOut = parse(spec.argv?.[0] ?? "").name === "git" && isInCopy(spec.cwd);
        return spawn.call(this, isKeptOut ? { ...spec, env: { ...spec.env, GIT_DIR: devNull } } : spec);
      };
      return () => {
        service.spawn = spawn;
      };
    });
  });
}
