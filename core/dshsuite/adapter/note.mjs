/** This process's note in `suite/hosts`, which is how a panel learns of a fault when no engine runs. */

import { join } from "node:path";
import { writeJson } from "./files.mjs";
import { messageOf } from "./shapes.mjs";

export const STARTED_AT = Date.now() / 1000 - process.uptime();

export class HostNote {
  /** @type {{enginePid?: number, fault?: string, faultAt?: number}} */
  engine = {};
  /** @type {Record<string, string>} */
  #missing = {};
  #closed = false;
  #path;

  /**
   * @param {string} home
   * @param {string} profile
   */
  constructor(home, profile) {
    this.profile = profile;
    this.#path = join(home, "suite", "hosts", `${process.pid}.json`);
    this.#save();
  }

  /** @param {number | undefined} enginePid */
  engineUp(enginePid) {
    this.engine = { ...this.engine, enginePid };
    this.#save();
  }

  /** @param {unknown} error */
  engineDown(error) {
    this.engine = { fault: messageOf(error), faultAt: Date.now() / 1000 };
    this.#save();
  }

  /**
   * @param {string} part
   * @param {unknown} error
   */
  lacks(part, error) {
    if (this.#missing[part]) return;
    this.#missing[part] = messageOf(error);
    this.#save();
  }

  /**
   * Do what may fail on a DSH that is not as we expect, and say so if it does.
   * @template T
   * @param {string} part
   * @param {() => T} work
   */
  attempt(part, work) {
    try {
      return work();
    } catch (error) {
      this.lacks(part, error);
    }
  }

  /** A fault that was never mended outlives the process, or a short run would hide it. */
  close() {
    this.#closed = true;
    if (this.engine.enginePid || !this.engine.fault) writeJson(this.#path, undefined);
  }

  #save() {
    if (this.#closed) return; // The file may be that of a new instance by now.
    const host = { pid: process.pid, profile: this.profile, startedAt: STARTED_AT };
    writeJson(this.#path, { ...host, ...this.engine, missing: this.#missing });
  }
}
