/** One engine process, and the JSON lines that pass to and from it. */

import { spawn } from "node:child_process";
import { join } from "node:path";
import { messageOf } from "./shapes.mjs";

const HEARTBEAT_MS = 1000;
const SILENT_BEATS = { starting: 20, running: 4 };
const EXIT_GRACE_MS = 500;

/** The engine runs outside DSH's sandbox, so it gets no credentials. */
const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TE?MP|TZ|LANG(UAGE)?|LC_\w+|LD_LIBRARY_PATH)$/i;

export class LinkLost extends Error {}

/**
 * A message as one line of JSON. DSH may cut an emoji in half, and the engine's parser would refuse that.
 * @param {object} message
 */
function encode(message) {
  const line = JSON.stringify(message);
  if (!line.includes("\\ud")) return line;
  return JSON.stringify(message, (_key, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

export class Link {
  /** @type {Map<number, {resolve: (data: any) => void, reject: (error: unknown) => void}>} */
  #asked = new Map();
  /** @type {Map<number, AbortController>} */
  #serving = new Map();
  /** @type {LinkLost | undefined} */
  #loss;
  /** @type {PromiseWithResolvers<void>} */
  #leaving = Promise.withResolvers();
  #lastId = 0;
  #silentBeats = 0;
  #maxSilentBeats = SILENT_BEATS.starting;
  #stderr = "";
  #child;
  #heartbeat;
  #exited;
  #serve;
  #onLost;

  /**
   * @param {{python: string, home: string}} place
   * @param {(call: any, signal: AbortSignal) => unknown} serve
   * @param {(loss: LinkLost) => void} onLost
   */
  constructor({ python, home }, serve, onLost) {
    this.#serve = serve;
    this.#onLost = onLost;
    // -I and our own folder keep a workspace's files off the import path.
    const child = spawn(python, ["-I", "-X", "utf8", "-m", "dshsuite.engine", home], {
      cwd: join(home, "suite"),
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      // Both keep Ctrl+C away. On Windows a detached launcher would open a console for the interpreter.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    this.#child = child;
    this.#exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
    // An `error` event with no listener would end DSH.
    child.on("error", (error) => this.#lose(`cannot run ${python} (${/** @type {any} */ (error).code})`));
    child.on("close", (status, signal) => {
      const lastLine = this.#stderr.trim().split("\n").at(-1);
      this.#lose(signal ? `it was killed by ${signal}` : lastLine || `it exited with status ${status}`);
    });
    for (const pipe of child.stdio) pipe?.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-2000);
    });
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
      const lines = text.split("\n"); // readline would also split at U+2028.
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
    });
  }

  get pid() {
    return this.#child.pid;
  }

  /** @param {object} message */
  send(message) {
    if (!this.#loss) this.#child.stdin.write(`${encode(message)}\n`);
  }

  /**
   * @param {object} message
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(message, signal) {
    if (this.#loss) throw this.#loss;
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const cancel = () => {
      this.send({ topic: "Cancel", id });
      this.#asked.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#asked.set(id, { resolve, reject });
        this.send({ ...message, id });
      });
    } finally {
      this.#asked.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }

  async close() {
    this.#child.stdin.end();
    const killTimer = setTimeout(() => this.#child.kill("SIGKILL"), EXIT_GRACE_MS);
    await Promise.race([this.#exited, this.#leaving.promise]);
    clearTimeout(killTimer);
  }

  /** Ping a silent engine, and finally give it up. It counts beats, not time, as DSH itself may stall. */
  #beat() {
    this.#silentBeats += 1;
    if (this.#silentBeats > this.#maxSilentBeats)
      this.#lose(`it did not answer for ${this.#maxSilentBeats} s`);
    else if (this.#silentBeats > 1) this.send({ topic: "Ping" });
  }

  /** @param {string} line */
  #receive(line) {
    let message;
    try {
      message = { ...JSON.parse(line) };
    } catch {
      return; // A start-up script of the interpreter may print.
    }
    this.#silentBeats = 0;
    if (message.re !== undefined) {
      this.#maxSilentBeats = SILENT_BEATS.running;
      const asked = this.#asked.get(message.re);
      if (message.error === undefined) asked?.resolve(message.data ?? undefined);
      else asked?.reject(new Error(message.error));
    } else if (message.topic === "Cancel") this.#serving.get(message.id)?.abort();
    else if (message.topic === "Leaving") this.#detach();
    else if (message.id !== undefined) this.#answer(message);
  }

  /** Stop waiting for an engine whose last writes wait for a lock. It exits by itself once they are done. */
  #detach() {
    clearInterval(this.#heartbeat);
    this.#child.unref();
    for (const pipe of this.#child.stdio) pipe?.destroy();
    this.#leaving.resolve();
  }

  /** @param {any} call */
  async #answer(call) {
    const controller = new AbortController();
    this.#serving.set(call.id, controller);
    try {
      this.send({ re: call.id, data: await this.#serve(call, controller.signal) });
    } catch (error) {
      this.send({ re: call.id, error: messageOf(error) });
    } finally {
      this.#serving.delete(call.id);
    }
  }

  /** @param {string} reason */
  #lose(reason) {
    if (this.#loss) return;
    this.#loss = new LinkLost(reason);
    clearInterval(this.#heartbeat);
    this.#child.kill("SIGKILL");
    this.#onLost(this.#loss);
    for (const controller of this.#serving.values()) controller.abort();
    for (const asked of this.#asked.values()) asked.reject(this.#loss);
  }
}
