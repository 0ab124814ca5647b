/** Keeps an engine running, and makes sure that DSH goes on when none does. */

import { setTimeout as sleep } from "node:timers/promises";
import { WHOLE_HOST } from "./gaps.mjs";
import { Link, LinkLost } from "./link.mjs";

/** @import { Agents } from "./agents.mjs" */
/** @import { Gaps } from "./gaps.mjs" */
/** @import { Tracked } from "./tracked.mjs" */
/** @import { HostNote } from "./note.mjs" */
/** @typedef {(data: any, tracked: Tracked, signal: AbortSignal) => unknown} Server */

const PROTOCOL = 3;
const HELLO_DEADLINE_MS = 5000;
const LATE = `it took over ${HELLO_DEADLINE_MS / 1000} s to start`;
const CRASH_LOOP = { losses: 5, withinMs: 10_000 };
const RETRY_MS = { first: 1000, last: 30_000 };

/**
 * Hooks that come with tool calls. They carry the situation as of the step's request, as reading it afresh
 * from DSH would cost up to 0.7 ms each, of about 20 ms for a quick step.
 */
const WITHIN_STEP = new Set(["ToolCall", "ShapeResult", "WriteFinished"]);

class NoEngine extends Error {
  /** @param {string} reason */
  constructor(reason) {
    super(`The dshsuite engine is not running: ${reason}`);
    this.reason = reason;
  }
}

export class Engine {
  /** @type {Link | undefined} The process, from its start. */
  #process;
  /** @type {Link | undefined} The process, once it has answered the hello. */
  #ready;
  /** @type {Promise<unknown>} Settles once an engine is ready, or hooks must go on without one. */
  #starting = Promise.resolve();
  /** @type {Map<string, Server>} */
  #servers = new Map();
  /** @type {((welcome: any) => void)[]} */
  #welcomeListeners = [];
  #wasWelcomed = false;
  /** @type {number[]} */
  #losses = [];
  #retryMs = RETRY_MS.first;
  #stopped = false;
  #options;

  /** @param {{python: string, home: string, note: HostNote, gaps: Gaps, agents: Agents}} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * Register the function that performs a host call. It gets no `tracked` if the call names no agent.
   * @param {string} topic
   * @param {Server} server
   */
  serve(topic, server) {
    if (this.#servers.has(topic)) throw new Error(`The host call ${topic} is served twice.`);
    this.#servers.set(topic, server);
  }

  /**
   * Call `listener` once, with the commands, tools and prompts that the first engine declares.
   * @param {(welcome: any) => void} listener
   */
  onWelcome(listener) {
    this.#welcomeListeners.push(listener);
  }

  /** Whether an engine has answered the hello at least once, and the plugin has not been removed since. */
  get wasWelcomed() {
    return this.#wasWelcomed;
  }

  /**
   * Ask a hook and return its answer. If the engine is absent or fails, record a gap and return undefined.
   * @param {string} topic
   * @param {Tracked | undefined} tracked
   * @param {object} data
   * @param {AbortSignal} [signal]
   */
  async ask(topic, tracked, data = {}, signal = undefined) {
    const attempt = () => this.demand(topic, tracked, data, signal);
    try {
      const answer = await attempt().catch((error) =>
        error instanceof LinkLost ? attempt() : Promise.reject(error),
      );
      if (tracked) this.#options.gaps.end(tracked.id);
      return this.#stopped ? undefined : answer; // Acting on it would use a context that is gone.
    } catch (error) {
      if (!signal?.aborted) this.recordGap(tracked, error);
    }
  }

  /**
   * Like `ask`, for a hook that waits for a person: each engine that replaces a lost one is asked again.
   * @param {string} topic
   * @param {Tracked} tracked
   * @param {object} data
   * @param {AbortSignal} signal
   */
  async askUntilAnswered(topic, tracked, data, signal) {
    for (;;) {
      try {
        return await this.demand(topic, tracked, data, signal);
      } catch (error) {
        if (error instanceof LinkLost) continue;
        if (!signal.aborted) this.recordGap(tracked, error);
        return undefined;
      }
    }
  }

  /**
   * Record that a session goes on without an answer that it should have had.
   * @param {Tracked | undefined} tracked
   * @param {unknown} error
   */
  recordGap(tracked, error) {
    const { agents, gaps } = this.#options;
    if (this.#stopped || !tracked || agents.get(tracked.id) !== tracked) return;
    gaps.extend(tracked.id, error instanceof NoEngine ? error.reason : error);
  }

  /**
   * Ask once, with no retry, and throw if the engine refuses or is absent. For what must not run twice.
   * @param {string} topic
   * @param {Tracked | undefined} tracked
   * @param {object} data
   * @param {AbortSignal} [signal]
   */
  async demand(topic, tracked, data, signal = undefined) {
    if (!this.#ready) await this.#starting;
    if (this.#stopped) throw new Error("dshsuite has been removed from this DSH.");
    if (!this.#ready) throw new NoEngine(this.#whyAbsent);
    const situation = WITHIN_STEP.has(topic) ? tracked?.situationInStep() : tracked?.situation();
    return this.#ready.request({ topic, data, session: tracked?.id, situation }, signal);
  }

  /**
   * Tell the engine something, and do not wait.
   * @param {string} topic
   * @param {Tracked | undefined} tracked
   * @param {object} data
   */
  tell(topic, tracked, data = {}) {
    if (this.#wasWelcomed) this.post({ topic, data, session: tracked?.id });
  }

  /**
   * Send a message even to an engine that is still starting, which reads it after the hello.
   * @param {object} message
   */
  post(message) {
    this.#process?.send(message);
  }

  start() {
    const launched = this.#launch().then(() => true);
    const deadline = sleep(HELLO_DEADLINE_MS, false, { ref: false });
    this.#starting = Promise.race([launched, deadline]).then((isInTime) => {
      if (isInTime || this.#stopped) return;
      this.#options.note.engineLate();
      this.#options.gaps.extend(WHOLE_HOST, LATE);
    });
    return this.#starting;
  }

  async stop() {
    this.#stopped = true;
    this.#wasWelcomed = false;
    await this.#process?.close();
  }

  get #whyAbsent() {
    const { fault, isLate } = this.#options.note.engine;
    return isLate || !fault ? LATE : fault;
  }

  async #launch() {
    if (this.#stopped) return;
    const { note, gaps, agents } = this.#options;
    /** @type {Link | undefined} */
    let link;
    try {
      link = new Link(
        this.#options,
        (call, signal) => this.#perform(call, signal),
        (loss) => this.#ready && this.#ready === link && this.#recover(loss),
      );
      this.#process = link;
      const { id, profile, isBackground } = note;
      const host = { protocol: PROTOCOL, host: id, profile, isBackground, fault: note.engine.fault };
      const welcome = await link.request({ topic: "Hello", data: { ...host, agents: agents.describe() } });
      if (this.#stopped) return;
      this.#ready = link;
      this.#retryMs = RETRY_MS.first;
      this.#wasWelcomed = true;
      note.engineUp(link.pid);
      gaps.end(WHOLE_HOST);
      this.#announce(welcome);
    } catch (error) {
      await link?.close();
      if (this.#stopped) return;
      note.engineDown(error);
      this.#retryLater(error);
    }
  }

  /** @param {any} welcome */
  #announce(welcome) {
    for (const listener of this.#welcomeListeners.splice(0)) {
      this.#options.note.attempt(listener.name, () => listener(welcome));
    }
  }

  /** @param {LinkLost} loss */
  #recover(loss) {
    this.#ready = undefined;
    if (this.#stopped) return;
    this.#options.note.engineDown(loss);
    const now = performance.now();
    this.#losses = [...this.#losses.filter((at) => now - at < CRASH_LOOP.withinMs), now];
    if (this.#losses.length < CRASH_LOOP.losses) this.start();
    else this.#retryLater(loss);
  }

  /**
   * Start another engine after a growing delay. Hooks do not wait for it.
   * @param {unknown} cause
   */
  #retryLater(cause) {
    this.#options.gaps.extend(WHOLE_HOST, cause);
    setTimeout(() => this.#launch(), this.#retryMs).unref();
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.last);
  }

  /**
   * @param {any} call
   * @param {AbortSignal} signal
   */
  #perform({ topic, session, data }, signal) {
    const server = this.#servers.get(topic);
    if (!server) throw new Error(`This DSH does not support ${topic}. See dshsuite doctor.`);
    const tracked = this.#options.agents.get(session);
    if (session && !tracked) throw new Error("The session has closed.");
    return server(data, /** @type {Tracked} */ (tracked), signal);
  }
}
