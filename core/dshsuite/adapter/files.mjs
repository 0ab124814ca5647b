/** Reads and writes small JSON files. Errors are ignored, so that a full disk never ends a turn. */

import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * The file of one session in a folder under `suite`.
 * @param {string} home
 * @param {string} folder
 * @param {string} session
 */
export const sessionFile = (home, folder, session) =>
  join(home, "suite", folder, `${encodeURIComponent(session).replaceAll("*", "%2A")}.json`);

/** @param {string} path */
export function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

/**
 * Replace the file atomically, or with no value remove it.
 * @param {string} path
 * @param {unknown} value
 */
export function writeJson(path, value) {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    if (value === undefined) return rmSync(path, { force: true });
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
      replace(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {}
}

/**
 * @param {string} draft
 * @param {string} path
 */
function replace(draft, path) {
  try {
    renameSync(draft, path);
  } catch (error) {
    // Windows refuses to rename over a file that a panel is reading, but lets it be written.
    if (process.platform !== "win32") throw error;
    copyFileSync(draft, path);
  }
}
