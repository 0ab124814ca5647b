/** Starts, replaces and stops injected plugins, one operation at a time. */

import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { writeJson } from "../../../adapter/files.mjs";
import { requireCompatible } from "./compatibility.mjs";
import { PluginCopy } from "./copy.mjs";
import { hookImports } from "./modules.mjs";
import { Registrations } from "./registrations.mjs";

/** @import { Blame } from "./blame.mjs" */

export class Runner {
  /** @type {Map<string, PluginCopy>} */
  #current = new Map();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #ctx;
  #blame;
  #registrations;
  #changed;
  #markSuspect;

  /**
   * @param {import("../../../adapter/index.mjs").Suite} suite
   * @param {Blame} blame
   * @param {string} root The folder in which the engine puts this process's copies.
   */
  constructor({ ctx, engine, note }, blame, root) {
    this.#ctx = ctx;
    this.#blame = blame;
    this.#registrations = new Registrations(ctx, blame);
    this.#changed = () => engine.post({ topic: "PluginsChanged", data: {} });
    /** Names a plugin in a file. If DSH ends while that is there, the next engine quarantines the plugin. */
    this.#markSuspect = (/** @type {string | undefined} */ name) =>
      writeJson(join(root, "suspect.json"), name && { name, profile: note.profile });
    hookImports(ctx, dirname(root));

    const onExit = () => this.#markSuspect(/** @type {PluginCopy | undefined} */ (blame.caller())?.name);
    ctx.effect(() => {
      process.on("exit", onExit);
      return () => {
        process.off("exit", onExit);
        return Promise.allSettled([...this.#current.values()].map((copy) => this.#halt(copy)));
      };
    });
    // Only the top frame: a listener that merely awaited `next()` is in the stack of others' errors.
    ctx.on("agent/error", ({ error }) => blame.thrower(error, 1)?.onFault(error));
    ctx.on("internal/status", (fiber) => {
      if ([...this.#current.values()].some((copy) => copy.fiber === fiber)) this.#changed();
    });
  }

  list() {
    return this.#enqueue(async () =>
      [...this.#current.values()].map((copy) => ({
        name: copy.name,
        folder: copy.folder,
        entry: relative(copy.folder, fileURLToPath(copy.url)),
        tools: this.#registrations.toolsOf(copy),
        inBrowser: copy.inBrowser,
        ...copy.status,
      })),
    );
  }

  /** @param {{name: string, folder: string, source: string, deadline: number, mayWait: boolean}} order */
  start(order) {
    return this.#enqueue(async () => {
      await requireCompatible(this.#ctx, order.folder);
      const copy = new PluginCopy(this.#ctx, order, (faulty) => this.#stopFaulty(faulty));
      this.#markSuspect(copy.name);
      try {
        await this.#blame.run(copy, () => copy.import());
        return await this.#swap(copy, order.mayWait);
      } catch (error) {
        throw new Error(copy.explain(error));
      } finally {
        this.#markSuspect(undefined);
      }
    });
  }

  /** @param {string} name */
  stop(name) {
    return this.#enqueue(async () => {
      const copy = this.#current.get(name);
      this.#current.delete(name);
      return copy ? this.#halt(copy) : [];
    });
  }

  /** @param {string} tool */
  provides(tool) {
    return [...this.#current.values()].some((copy) => Object.hasOwn(this.#registrations.toolsOf(copy), tool));
  }

  /**
   * @param {string} command
   * @returns {string[]} The source folders of the plugins that it names.
   */
  namedIn(command) {
    const text = command.replaceAll(/~|\$HOME|\$\{HOME\}/g, homedir);
    return [...this.#current.values()].map((copy) => copy.source).filter((source) => text.includes(source));
  }

  /** @param {string} prefix */
  clearRoutes(prefix) {
    return this.#registrations.clearRoutes(
      (owner, path) => owner instanceof PluginCopy && !owner.fiber && path.startsWith(prefix),
    );
  }

  /**
   * Stop the running copy and start this one. If that fails, start the old one again.
   * @param {PluginCopy} copy
   * @param {boolean} mayWait
   */
  async #swap(copy, mayWait) {
    const old = this.#current.get(copy.name);
    const cleared = old ? await this.#halt(old) : [];
    try {
      await this.#blame.run(copy, () => copy.start());
      const { state, error } = copy.status;
      if (state !== "active" && !mayWait) throw new Error(error);
    } catch (error) {
      await this.#halt(copy);
      if (old && !old.fault) await this.#blame.run(old, () => old.start()).catch(old.onFault);
      throw error;
    }
    this.#current.set(copy.name, copy);
    return cleared;
  }

  /** @param {PluginCopy} copy */
  async #halt(copy) {
    await this.#blame.run(copy, () => copy.stop());
    return this.#registrations.clearRoutes((owner) => owner === copy);
  }

  /** @param {PluginCopy} copy */
  #stopFaulty(copy) {
    this.#enqueue(() => this.#halt(copy)).then(this.#changed, this.#changed);
  }

  /**
   * Run `operation` once all earlier ones have ended.
   * @template T
   * @param {() => Promise<T>} operation
   */
  #enqueue(operation) {
    const result = this.#queue.then(operation);
    this.#queue = result.catch(() => {});
    return result;
  }
}
