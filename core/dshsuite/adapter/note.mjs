/** Writes this process's status to `suite/hosts`, where a panel finds it even when no engine runs. */

import { join } from "node:path";
import { writeJson } from "./files.mjs";
import { HostLock } from "./lock.mjs";
import { messageOf } from "./shapes.mjs";

export const STARTED_AT = Date.now() / 1000 - process.uptime();

export class HostNote {
  /** @type {{enginePid?: number, fault?: string, faultAt?: number, isLate?: boolean}} */
  engine = {};
  /** @type {Record<string, string>} */
  #missing = {};
  /** @type {"new" | "open" | "closed"} */
  #state = "new";
  #lock;
  #path;
  #tooOld;

  /**
   * @param {string} home
   * @param {string} profile
   * @param {{version: string, oldest: string} | undefined} tooOld
   * @param {boolean} isBackground Whether dshsuite started this DSH.
   */
  constructor(home, profile, tooOld, isBackground) {
    this.isBackground = isBackground;
    this.#tooOld = tooOld;
    this.#lock = new HostLock(home);
    this.id = this.#lock.id;
    this.profile = profile;
    this.#path = join(home, "suite", "hosts", `${this.id}.json`);
  }

  /**
   * Take the lock and save the note. If it were saved earlier, a reader would take it for a leftover.
   * @param {any} ctx
   */
  async open(ctx) {
    await this.#lock.take(ctx);
    if (this.#state === "new") this.#state = "open";
    this.#save();
  }

  /** @param {number | undefined} enginePid */
  engineUp(enginePid) {
    this.engine = { ...this.engine, enginePid, isLate: false };
    this.#save();
  }

  /** DSH has stopped waiting for an engine that is still starting. */
  engineLate() {
    this.engine = { ...this.engine, isLate: true };
    this.#save();
  }

  /** @param {unknown} error */
  engineDown(error) {
    this.engine = { fault: messageOf(error), faultAt: Date.now() / 1000 };
    this.#save();
  }

  /**
   * Record that a part of dshsuite does not work in this DSH, for `doctor` to report.
   * @param {string} part
   * @param {unknown} error
   */
  reportMissing(part, error) {
    if (this.#missing[part]) return;
    this.#missing[part] = messageOf(error);
    this.#save();
  }

  /**
   * Return the result of `work`. If it throws, report `part` as missing and return undefined.
   * @template T
   * @param {string} part
   * @param {() => T} work
   */
  attempt(part, work) {
    try {
      return work();
    } catch (error) {
      this.reportMissing(part, error);
    }
  }

  close() {
    this.#state = "closed";
    writeJson(this.#path, undefined);
    this.#lock.release();
  }

  #save() {
    if (this.#state !== "open") return;
    const host = {
      pid: process.pid,
      profile: this.profile,
      isBackground: this.isBackground,
      startedAt: STARTED_AT,
      hasLock: this.#lock.isHeld,
      tooOld: this.#tooOld,
    };
    writeJson(this.#path, { ...host, ...this.engine, missing: this.#missing });
  }
}
