/** Recognises a DSH that is too old for the adapter. */

import { importFromDsh } from "./packages.mjs";

const OLDEST = "0.1.5";

/**
 * This DSH's version and the oldest that works, if it is too old. Otherwise undefined.
 * @param {any} ctx
 * @returns {Promise<{version: string, oldest: string} | undefined>}
 */
export async function findTooOld(ctx) {
  const llm = await importFromDsh(ctx, "dsh-llm");
  const sessions = await importFromDsh(ctx, "dsh-session");
  const version = llm?.APP_IDENTITY?.version ?? "unknown";
  // A release candidate counts as its release. A custom build may have any version, so test its API too.
  const release = version.match(/^\d+\.\d+\.\d+/)?.[0];
  const isOlder = release && release.localeCompare(OLDEST, "en", { numeric: true }) < 0;
  const lacksEvents = sessions?.Session && !sessions.Session.prototype.ownEvents;
  return isOlder || lacksEvents ? { version, oldest: OLDEST } : undefined;
}
