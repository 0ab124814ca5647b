/** The lock in `suite/hosts` by which other processes know that this DSH runs. */

import { closeSync, constants, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";

/** Added to an id that is taken. It exceeds any pid of Linux, so the id still ends in the pid. */
const ID_STEP = 10_000_000;
/** libuv's flag for opening a file on Windows without sharing it. Node has no name for it. */
const UNSHARED = 0x1000_0000;
const WINDOWS = process.platform === "win32";

export class HostLock {
  /** The pid, unless a DSH in another container has taken that. */
  id = process.pid;
  isHeld = false;
  /** @type {number | undefined} */
  #descriptor;
  #folder;

  /** @param {string} home */
  constructor(home) {
    this.#folder = join(home, "suite", "hosts");
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#descriptor = this.#createFile();
    } catch {} // On a full disk, DSH boots without the lock.
  }

  /**
   * Lock the file. If that fails, readers judge this process by its pid.
   * @param {any} ctx
   */
  async take(ctx) {
    if (this.#descriptor === undefined) return;
    try {
      if (!WINDOWS) {
        // Node has no `flock`. This is what DSH locks its own sessions with.
        const { tryLockExclusive } = await ctx.get("loader").import("@deepseek-ai/node-addon-system/flock");
        await tryLockExclusive(this.#descriptor);
      }
      this.isHeld = true;
    } catch {}
  }

  release() {
    if (this.#descriptor === undefined) return;
    try {
      closeSync(this.#descriptor);
      rmSync(this.#path, { force: true });
    } catch {}
    this.#descriptor = undefined;
  }

  get #path() {
    return join(this.#folder, `${this.id}.lock`);
  }

  #createFile() {
    const flags = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL | (WINDOWS ? UNSHARED : 0);
    for (; ; this.id += ID_STEP) {
      try {
        return openSync(this.#path, flags);
      } catch (error) {
        if (/** @type {any} */ (error).code !== "EEXIST") throw error;
      }
    }
  }
}
