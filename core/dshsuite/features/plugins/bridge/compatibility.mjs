/** Asks DSH whether it would run a plugin, by the versions that the plugin says it needs. */

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readJson } from "../../../adapter/files.mjs";

/**
 * Throw DSH's own reason if it would disable the plugin. A DSH that checks no versions accepts all.
 * @param {any} ctx
 * @param {string} folder
 */
export async function requireCompatible(ctx, folder) {
  const profile = ctx.get("profileContext");
  if (!profile) return;
  const path = createRequire(profile.installAnchor).resolve("@deepseek-ai/dsh-app-boot");
  const boot = await import(pathToFileURL(path).href);
  const issue = boot.evaluatePluginCompatibility?.(
    readJson(join(folder, "package.json")),
    boot.readProfileVersionExemptions(profile.dir),
  );
  if (issue && !issue.exempted) throw new Error(boot.pluginCompatibilityWarning(issue));
}
