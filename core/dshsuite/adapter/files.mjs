/** Small JSON files that must never get in DSH's way: a full disk costs the file, not the turn. */

import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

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
  try {
    if (value === undefined) return rmSync(path, { force: true });
    const draft = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(value));
    renameSync(draft, path);
  } catch {}
}
