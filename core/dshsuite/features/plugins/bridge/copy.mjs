/** One copy of a plugin's code. Each has a folder of its own, so Node's module caches never hit. */

import { join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { readJson, writeJson } from "../../../adapter/files.mjs";
import { ACTIVE, messageOf } from "../../../adapter/shapes.mjs";
import { withDeadline } from "./deadline.mjs";
import { entryOf } from "./modules.mjs";

const FAILED = 3;

/**
 * The message, and the innermost line of the plugin's own code that led to it.
 * @param {unknown} error
 * @param {string} folder
 */
function explain(error, folder) {
  // Node keeps the place of a module's syntax error hidden until the error leaves a script.
  try {
    if (error instanceof SyntaxError) runInNewContext("throw error", { error });
  } catch {}
  const lines = error instanceof Error ? String(error.stack).replaceAll(sep, "/").split("\n") : [];
  const mark = `/${folder.split(sep).at(-1)}/`;
  const place = lines.find((line) => line.includes(mark))?.match(/([^/:]+:\d+)(:\d+)?\)?$/)?.[1];
  return place ? `${messageOf(error)} (${place})` : messageOf(error);
}

export class PluginCopy {
  /** @type {string | undefined} An error that escaped from it while it ran. */
  fault;
  /** @type {any} */
  fiber;
  url = "";
  #entry = "";
  #ctx;

  /**
   * @param {any} ctx
   * @param {{name: string, folder: string, source: string, deadline: number}} order
   * @param {(copy: PluginCopy) => void} onFault
   */
  constructor(ctx, { name, folder, source, deadline }, onFault) {
    this.#ctx = ctx;
    this.name = name;
    this.folder = folder;
    this.source = source;
    this.deadline = deadline;
    this.onFault = (/** @type {unknown} */ error) => {
      if (this.fault) return;
      this.fault = this.explain(error);
      onFault(this);
    };
  }

  /** @returns {{state: string, error?: string}} */
  get status() {
    if (this.fault) return { state: "crashed", error: this.fault };
    if (this.fiber?.state === ACTIVE) return { state: "active" };
    if (!this.fiber || this.fiber.state === FAILED) return { state: "crashed", error: "it failed to start" };
    const missing = Object.keys(this.fiber.inject).filter((service) => !this.#ctx.get(service));
    return { state: "waiting", error: `it waits for the service ${missing.join(", ")}` };
  }

  get inBrowser() {
    return this.#ctx.get("clientModules")?.clientPath(this.name)?.startsWith(this.folder) ?? false;
  }

  /** @param {unknown} error */
  explain(error) {
    return explain(error, this.folder);
  }

  /** Import the entry point, and throw if that fails. DSH's loader would only log it. */
  async import() {
    // An older DSH fails every request while a plugin without a version runs.
    const path = join(this.folder, "package.json");
    const manifest = readJson(path);
    if (!manifest.version) writeJson(path, { ...manifest, version: "0.0.0" });
    this.url = entryOf(this.folder);
    const module = await withDeadline(this.deadline, "importing", import(this.url));
    if (!this.#ctx.registry.resolve(this.#ctx.get("loader").unwrapExports(module)))
      throw new Error("its entry point exports no apply function");
  }

  /** Start the plugin as a loader entry, because DSH finds a plugin's browser code only through those. */
  async start() {
    const loader = this.#ctx.get("loader");
    this.#entry = `dshsuite-injected-${encodeURIComponent(this.name)}`;
    await loader.create({ id: this.#entry, name: this.url, config: {} });
    this.fiber = loader.resolve(this.#entry).fiber;
    await withDeadline(this.deadline, "starting", this.fiber?.await());
    await sleep(0); // A promise that it left rejected is reported by now.
    if (this.fault) throw new Error(this.fault);
  }

  async stop() {
    const [entry, fiber] = [this.#entry, this.fiber];
    [this.#entry, this.fiber] = ["", undefined];
    if (!entry) return;
    const stuck = fiber?.inertia;
    this.#ctx.get("loader").remove(entry);
    // Cordis frees a fiber's effects only once `apply` has ended, which a hung one never does.
    await withDeadline(this.deadline, "stopping", stuck ? fiber._unload?.() : fiber?.await()).catch(() => {});
  }
}
