/** The Python environment of one bundle, under `suite/envs`. */

import { spawn } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const WINDOWS = process.platform === "win32";
const SUFFIX = WINDOWS ? ".exe" : "";
const SCRIPT = fileURLToPath(new URL("prepare.py", import.meta.url));
const NO_PYTHON = "Python 3.11 or newer was not found";
const SECRET = /KEY|TOKEN|SECRET|PASSWORD/i;
const INSTALLER_OPTION = /^(PIP|UV)_/i;

/**
 * The commands that may start a Python, best first. DSH Desktop brings one of its own.
 * @param {string} home
 */
function pythons(home) {
  const desktop = join(home, "dsh-runtimes", "dsh-primary-runtime", "dependencies", "python");
  const versions = ["3.14", "3.13", "3.12", "3.11"].map((version) => [`python${version}`]);
  return [
    [WINDOWS ? join(desktop, "python.exe") : join(desktop, "bin", "python3")],
    ["python3"],
    ["python"],
    ...(WINDOWS ? [["py", "-3"]] : versions),
    ["uv", "run", "--no-project", "--python", ">=3.11", "python"],
  ];
}

/**
 * The variables that an installer gets. A project's `.env` must not choose where packages come from.
 * @param {import("../index.mjs").Context} ctx
 */
function installerVariables(ctx) {
  const launch = ctx.get("launchEnvironment");
  const variables = Object.entries(process.env).filter(
    ([name]) =>
      launch?.get(name)?.source !== "project-env" && (INSTALLER_OPTION.test(name) || !SECRET.test(name)),
  );
  return Object.fromEntries(variables);
}

export class Environment {
  /** @type {"new" | "preparing" | "ready" | "failed"} */
  state = "new";
  /** @type {{python: string, adapter: string, panel: string} | undefined} */
  ready;
  fault = "";
  #ctx;
  #home;
  #envs;
  #folder;
  #faultFile;
  #wheel;

  /**
   * @param {import("../index.mjs").Context} ctx
   * @param {string} home
   * @param {{wheel: string, digest: string}} bundle
   */
  constructor(ctx, home, { wheel, digest }) {
    this.#ctx = ctx;
    this.#home = home;
    this.#envs = join(home, "suite", "envs");
    this.#folder = join(this.#envs, digest);
    this.#faultFile = join(this.#envs, "fault.txt");
    this.#wheel = fileURLToPath(new URL(wheel, import.meta.url));
    this.#look();
  }

  /** Try each Python until one has built the environment. On failure, `fault` and `fault.txt` say why. */
  async prepare() {
    this.state = "preparing";
    const faultFile = this.#faultFile;
    try {
      mkdirSync(this.#envs, { recursive: true, mode: 0o700 });
      rmSync(faultFile, { force: true });
      for (const command of pythons(this.#home)) {
        await this.#run(command);
        if (this.#look()) return;
      }
      if (!existsSync(faultFile)) writeFileSync(faultFile, NO_PYTHON, { mode: 0o600 });
      this.fault = readFileSync(faultFile, "utf8");
    } catch (error) {
      this.fault = String(error);
    }
    this.state = "failed";
  }

  get lacksPython() {
    return this.fault === NO_PYTHON;
  }

  /**
   * Run `prepare.py` until it ends. It is detached, so that it outlives a short headless run.
   * @param {string[]} command
   */
  #run([program, ...options]) {
    const child = spawn(program, [...options, "-I", "-X", "utf8", SCRIPT, this.#wheel, this.#folder], {
      cwd: this.#envs,
      env: installerVariables(this.#ctx),
      stdio: "ignore",
      detached: !WINDOWS, // There it would open a console.
      windowsHide: true,
    });
    child.unref();
    return new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  }

  /** Take up a finished environment, unless its Python is gone. Returns whether there is one. */
  #look() {
    const receipt = join(this.#folder, "ready.json");
    try {
      const ready = JSON.parse(readFileSync(receipt, "utf8"));
      if (![ready.python, ready.base, ready.adapter].every(existsSync)) return false;
      const bin = join(this.#home, "suite", "bin");
      this.ready = { ...ready, panel: join(bin, `dshsuite-tui${SUFFIX}`) };
      this.state = "ready";
      utimesSync(receipt, new Date(), new Date()); // An environment that nobody uses is removed.
      rmSync(this.#faultFile, { force: true });
      // At each start, so that the commands are this bundle's even after going back to an older one.
      mkdirSync(bin, { recursive: true, mode: 0o700 });
      for (const name of [`dshsuite${SUFFIX}`, `dshsuite-tui${SUFFIX}`]) {
        copyFileSync(join(dirname(ready.python), name), join(bin, name));
      }
    } catch {} // It is not built yet, or Windows keeps a command that is running.
    return this.state === "ready";
  }
}
