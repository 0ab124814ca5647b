/** Records in `suite/gaps` the times when DSH went on without the engine. The records survive a kill. */

import { readJson, sessionFile, writeJson } from "./files.mjs";
import { messageOf } from "./shapes.mjs";

/** @typedef {{pid: number, profile: string, since: number, until: number, reason: string}} Gap */

/** In place of a session, for a gap of the process as a whole. */
export const WHOLE_HOST = "-";
const KEPT_PER_SESSION = 20;

export class Gaps {
  /** @type {Map<string, Gap>} By session. */
  #open = new Map();
  #home;
  #profile;

  /**
   * @param {string} home
   * @param {string} profile
   */
  constructor(home, profile) {
    this.#home = home;
    this.#profile = profile;
  }

  /**
   * Begin a gap, or extend the session's open one to this moment.
   * @param {string} session
   * @param {unknown} cause
   */
  extend(session, cause) {
    const now = Date.now() / 1000;
    const begun = { pid: process.pid, profile: this.#profile, since: now, reason: messageOf(cause) };
    const gap = { ...(this.#open.get(session) ?? begun), until: now };
    this.#open.set(session, gap);
    this.#save(session, gap);
  }

  /** @param {string} session */
  end(session) {
    const gap = this.#open.get(session);
    if (!gap) return;
    this.#open.delete(session);
    this.#save(session, gap); // A full disk may have been its cause, and have kept it from being saved.
  }

  endAll() {
    for (const session of this.#open.keys()) this.end(session);
  }

  /**
   * @param {string} session
   * @param {Gap} gap
   */
  #save(session, gap) {
    const path = sessionFile(this.#home, "gaps", session);
    const stored = readJson(path);
    const others = Array.isArray(stored) ? stored.filter((other) => other?.since !== gap.since) : [];
    writeJson(path, [...others, gap].slice(-KEPT_PER_SESSION));
  }
}
