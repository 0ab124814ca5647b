/** The open agents. Bridges use it to set up each agent and to hear of its events. */

import { Tracked } from "./tracked.mjs";

export class Agents {
  /** @type {WeakMap<Tracked, string>} The id that the engine asked for, where DSH chose another. */
  startedAs = new WeakMap();
  /** @type {Map<string, Tracked>} */
  #open = new Map();
  /** @type {((tracked: Tracked) => void)[]} */
  #setups = [];
  /** @type {((tracked: Tracked, event: any) => void)[]} */
  #listeners = [];

  /**
   * @param {import("./index.mjs").Context} ctx
   * @param {string} home
   * @param {import("./note.mjs").HostNote} note
   */
  constructor(ctx, home, note) {
    this.ctx = ctx;
    this.home = home;
    this.note = note;
    ctx.on("session/event", (session, event) => {
      const tracked = this.get(session.id);
      if (!tracked) return;
      for (const each of this.#listeners) note.attempt("session events", () => each(tracked, event));
    });
  }

  /** @param {string | undefined} id */
  get(id) {
    return this.#open.get(id ?? "");
  }

  /**
   * Run `setup` for every agent, now and to come.
   * @param {string} part The name under which `doctor` reports a failure.
   * @param {(tracked: Tracked) => void} setup
   */
  each(part, setup) {
    const attempt = (/** @type {Tracked} */ tracked) => this.note.attempt(part, () => setup(tracked));
    this.#setups.push(attempt);
    this.all().forEach(attempt);
  }

  /**
   * Call `listener` with each event that is added to an open agent's log. Its errors go no further.
   * @param {(tracked: Tracked, event: any) => void} listener
   */
  onEvent(listener) {
    this.#listeners.push(listener);
  }

  all() {
    return [...this.#open.values()];
  }

  /**
   * Register something on one agent, until either the agent or this plugin ends.
   * @param {Tracked} tracked
   * @param {(agentCtx: import("./index.mjs").Context) => () => void} register
   * @returns {() => void} Undoes it early.
   */
  attach(tracked, register) {
    const dispose = this.ctx.effect(() => register(tracked.agent.ctx));
    tracked.agent.ctx.effect(() => dispose);
    return dispose;
  }

  /**
   * @param {any} agent
   * @param {boolean} isNew
   */
  open(agent, isNew) {
    const tracked = new Tracked(this, agent, isNew);
    this.#open.set(tracked.id, tracked);
    for (const setup of this.#setups) setup(tracked);
    return tracked;
  }

  /** @param {string} id */
  close(id) {
    return this.#open.delete(id);
  }

  describe() {
    return this.all().map((tracked) => tracked.describe());
  }
}
