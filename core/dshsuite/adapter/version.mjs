/** Recognises a DSH that is too old for the adapter. */

const OLDEST = "0.1.5";

/**
 * Why the adapter must leave this DSH alone, if it must.
 * @param {any} ctx
 * @returns {Promise<{version: string, oldest: string} | undefined>}
 */
export async function findTooOld(ctx) {
  const load = async (/** @type {string} */ name) => ctx.get("loader")?.import(`@deepseek-ai/${name}`);
  const [llm, sessions] = await Promise.all(
    ["dsh-llm", "dsh-session"].map((name) => load(name).catch(() => {})),
  );
  const version = llm?.APP_IDENTITY?.version ?? "unknown";
  // A release candidate counts as its release. A build of its own may have any version, so look at it too.
  const release = version.match(/^\d+\.\d+\.\d+/)?.[0];
  const isOlder = release && release.localeCompare(OLDEST, "en", { numeric: true }) < 0;
  const lacksEvents = sessions?.Session && !sessions.Session.prototype.ownEvents;
  return isOlder || lacksEvents ? { version, oldest: OLDEST } : undefined;
}
