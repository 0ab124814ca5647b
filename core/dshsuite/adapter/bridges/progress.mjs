/**
 * Tells a panel what an agent is doing. The panel keeps `<session>.watch` fresh, and only then is
 * `<session>.json` written beside it. The engine takes no part, so no step ever waits for this.
 */

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { sessionFile, writeJson } from "../files.mjs";
import { resultOf } from "../shapes.mjs";

/** @import { Tracked } from "../tracked.mjs" */
/** @typedef {{name: string, arguments: string, since: number, output: string, job?: string, read?: number}} Call */

const FOLDER = join("cache", "progress");
const TICK_MS = 40;
const WATCH_MS = 5000;
const TAIL_CHARACTERS = 2000;
/** @type {Record<string, string>} */
const PHASES = { "text-delta": "writing", "reasoning-delta": "thinking", "tool-call-delta": "calling" };

const now = () => Date.now() / 1000;
const tailOf = (/** @type {string} */ text) => text.slice(-TAIL_CHARACTERS);

/** One agent's turn, as it stands. Its JSON is the panel's `Progress`. */
class Turn {
  phase = "preparing";
  since = now();
  heardAt = now();
  text = "";
  /** @type {Map<string, Call>} */
  calls = new Map();

  /** @param {string} phase */
  enter(phase, text = "") {
    Object.assign(this, { phase, text, since: now(), heardAt: now() });
  }

  /** @param {any} frame */
  addFrame({ type, chunk }) {
    if (type !== "chunk") return this.enter(type === "start" ? "asking" : "preparing");
    const phase = PHASES[chunk.type];
    if (!phase) return;
    if (phase !== this.phase) this.enter(phase);
    this.text = phase === "calling" ? chunk.name || this.text : tailOf(this.text + chunk.text);
    this.heardAt = now();
  }

  /** @param {any} event */
  addEvent({ type, data }) {
    if (type === "tool/call") this.#start(data.callId, data.name, data.arguments);
    else if (type === "tool/result") this.#end(resultOf(data.message).callId);
    else if (type === "job/settled") this.#end(data.jobId);
    else if (type === "llm/retry") this.enter("retrying", data.failure?.message);
    else if (type === "compaction/start") this.enter("compacting");
    else if (type === "compaction/end") this.enter("preparing");
    else if (type === "job/registered") {
      // A check, or a command inside a program, is a job with no logged call.
      const call = this.calls.get(data.toolCall?.callId);
      (call ?? this.#start(data.jobId, data.kind, JSON.stringify({ command: data.label }))).job = data.jobId;
    }
  }

  /** @param {Tracked} tracked */
  readOutput(tracked) {
    for (const call of this.calls.values()) {
      if (!call.job) continue;
      try {
        const { chunks, next } = tracked.service("jobs").readAt(call.job, call.read ?? 0, tracked.id);
        call.output = tailOf(call.output + chunks.map((/** @type {any} */ { text }) => text).join(""));
        call.read = next;
      } catch {} // The job has just ended.
    }
  }

  toJSON() {
    const calls = [...this.calls.values()].map((call) => ({ ...call, output: call.output.toWellFormed() }));
    return { ...this, text: this.text.toWellFormed(), calls };
  }

  /**
   * @param {string} id
   * @param {string} name
   * @param {string} given
   */
  #start(id, name, given) {
    /** @type {Call} */
    const call = { name, arguments: given.toWellFormed(), since: now(), output: "" };
    this.calls.set(id, call);
    return call;
  }

  /** @param {string} id */
  #end(id) {
    if (this.calls.delete(id)) this.enter("preparing");
  }
}

/**
 * The names of the progress files that a panel wants.
 * @param {string} folder
 */
function wantedFiles(folder) {
  const wanted = new Set();
  try {
    for (const name of readdirSync(folder).filter((name) => name.endsWith(".watch"))) {
      const file = name.replace(/watch$/, "json");
      const isOfKilledPanel = Date.now() - statSync(join(folder, name)).mtimeMs > WATCH_MS;
      if (isOfKilledPanel) for (const each of [name, file]) rmSync(join(folder, each), { force: true });
      else wanted.add(file);
    }
  } catch {} // No panel has ever watched, or one has just turned away.
  return wanted;
}

/** @param {import("../index.mjs").Suite} suite */
export function connect({ ctx, agents, home, note }) {
  /** @type {Map<Tracked, Turn>} */
  const turns = new Map();
  /** @type {Map<string, string>} The text of each file that exists. */
  const written = new Map();
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  function publish() {
    const wanted = wantedFiles(join(home, "suite", FOLDER));
    const outdated = new Set(written.keys());
    for (const [tracked, turn] of turns) {
      if (agents.get(tracked.id) !== tracked) turns.delete(tracked);
      const path = sessionFile(home, FOLDER, tracked.id);
      if (!wanted.has(basename(path))) continue;
      outdated.delete(path);
      turn.readOutput(tracked);
      const text = JSON.stringify(turn);
      if (text !== written.get(path) || !existsSync(path)) writeJson(path, turn);
      written.set(path, text);
    }
    for (const path of outdated) {
      writeJson(path, undefined);
      written.delete(path);
    }
    timer = undefined;
    if (turns.size || written.size) schedule();
  }

  function schedule() {
    timer ??= setTimeout(() => note.attempt("progress", publish), TICK_MS).unref();
  }

  agents.onEvent((tracked, event) => {
    if (event.type === "turn/start") {
      turns.set(tracked, new Turn());
      schedule();
    } else if (event.type === "turn/end") turns.delete(tracked);
    else turns.get(tracked)?.addEvent(event);
  });

  ctx.on("agent/assistant-stream", ({ agent, frame }) => {
    const tracked = agents.get(agent?.id);
    if (tracked) note.attempt("progress", () => turns.get(tracked)?.addFrame(frame));
  });

  ctx.effect(() => () => {
    clearTimeout(timer);
    for (const path of written.keys()) writeJson(path, undefined);
  });
}
