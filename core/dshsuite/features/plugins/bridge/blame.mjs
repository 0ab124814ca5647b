/** Finds which loaded code is running or has thrown, and keeps its uncaught errors from ending DSH. */

import { AsyncLocalStorage } from "node:async_hooks";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";

const FATAL_EVENTS = ["uncaughtException", "unhandledRejection"];
const FRAMES = 50;

/**
 * Code that was loaded at run time.
 * @typedef {object} Guest
 * @property {string} folder What the paths in its stack frames start with.
 * @property {(error: unknown) => void} onFault
 */

export class Blame {
  /** @type {AsyncLocalStorage<Guest>} */
  #running = new AsyncLocalStorage();
  /** @type {Map<string, Guest>} Stopped guests stay, as their timers may outlive them. */
  #guests = new Map();

  /** @param {any} ctx */
  constructor(ctx) {
    // DSH's own listeners exit whatever other listeners do, so the event must not reach them.
    const host = /** @type {any} */ (process);
    const emit = host.emit;
    ctx.effect(() => {
      host.emit = (/** @type {string} */ event, /** @type {unknown[]} */ ...values) => {
        const guest = FATAL_EVENTS.includes(event) && (this.thrower(values[0]) ?? this.#running.getStore());
        if (!guest) return emit.call(process, event, ...values);
        guest.onFault(values[0]);
        return true;
      };
      return () => {
        host.emit = emit;
      };
    });
  }

  /**
   * Run `work`, and attribute to the guest whatever it starts, such as timers.
   * @template T
   * @param {Guest} guest
   * @param {() => T} work
   */
  run(guest, work) {
    this.#guests.set(guest.folder + sep, guest).set(`${pathToFileURL(guest.folder).href}/`, guest);
    return this.#running.run(guest, work);
  }

  /**
   * The innermost guest in the error's stack.
   * @param {unknown} error
   * @param {number} depth How many frames count.
   */
  thrower(error, depth = FRAMES) {
    const stack = error instanceof Error ? String(error.stack) : "";
    for (const frame of stack.split("\n    at ").slice(1, depth + 1)) {
      for (const [mark, guest] of this.#guests) if (frame.includes(mark)) return guest;
    }
  }

  /** The guest whose code is on the stack now. */
  caller() {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = FRAMES;
    const here = new Error();
    Error.stackTraceLimit = limit;
    return this.thrower(here);
  }
}
