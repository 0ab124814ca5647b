/** Records where a model can write, before it does. It needs no engine, so it misses no call. */

import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { readJson, writeJson } from "../../../adapter/files.mjs";

/** @import { Tracked } from "../../../adapter/tracked.mjs" */

/** DSH's tools that write no file. Any other may. */
export const READERS = [
  ...["read", "read_image", "grep", "glob", "web_search", "web_fetch", "skill", "working_directory"],
  ...["todo_write", "ask_user_question", "exit_plan_mode", "job_list", "job_output", "job_kill"],
];

/**
 * The path with its links followed, even for a file that does not exist yet.
 * @param {string} path
 * @returns {string}
 */
function real(path) {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}

export class Reach {
  /** @type {Set<string>} Places that this process has noted, as they were given and as they really are. */
  #noted = new Set();
  #folder;

  /** @param {string} home */
  constructor(home) {
    this.#folder = join(home, "suite", "reach");
  }

  /**
   * @param {Tracked} tracked
   * @param {any} input The arguments of a tool that may write.
   * @param {string[]} named Further places that the call names.
   */
  noteCall(tracked, input, named) {
    const workspace = tracked.agent.session.header.cwd ?? process.cwd();
    // The first three are what DSH's sandbox lets a session write to.
    for (const place of [workspace, "/tmp", tmpdir(), ...named]) this.#note(place, tracked);
    if (typeof input?.file_path !== "string") return;
    const file = real(resolve(tracked.cwd ?? workspace, input.file_path));
    if (![...this.#noted].some((place) => file.startsWith(place + sep))) this.#note(file, tracked);
  }

  /**
   * @param {string} given
   * @param {Tracked} tracked
   */
  #note(given, tracked) {
    if (this.#noted.has(given)) return;
    const note = { place: real(given), session: tracked.root, at: Date.now() / 1000 };
    const file = join(this.#folder, `${createHash("sha1").update(note.place).digest("hex")}.json`);
    writeJson(file, note);
    if (readJson(file)?.at >= note.at) this.#noted.add(given).add(note.place);
  }
}
