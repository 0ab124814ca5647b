/** What the adapter knows about each open agent. */

import { Origin } from "./origin.mjs";
import { routeOf } from "./shapes.mjs";

/** @param {any} message */
const showsImage = (message) =>
  message?.content.some((/** @type {any} */ block) => block.type === "image" && !block.offloaded) ?? false;

export class Tracked {
  /** @type {any[]} Messages that the current step has taken from the inbox. */
  claimed = [];
  /** @type {any} The call of one of our tools that is running alone, for calls nested in it. */
  execution;
  #images = { generation: -1, scanned: 0, found: false };
  #ctx;

  /**
   * @param {Agents} agents
   * @param {any} agent
   * @param {boolean} isNew
   */
  constructor(agents, agent, isNew) {
    const { parentSession, origin, cwd } = agent.session.header;
    this.#ctx = agents.ctx;
    this.agent = agent;
    this.isNew = isNew;
    /** @type {string} */
    this.id = agent.id;
    /** @type {string | undefined} */
    this.parentId = origin === "subagent" ? parentSession : undefined;
    /** @type {string | undefined} */
    this.forkedFrom = origin === "subagent" ? undefined : parentSession;
    /** @type {Tracked | undefined} */
    this.parent = agents.get(this.parentId);
    /** @type {string} */
    this.root = this.parent?.root ?? this.parentId ?? this.id;
    /** @type {string | undefined} */
    this.project = this.parent?.project ?? cwd;
    this.hasPicker = this.projection("modelSelection") !== undefined;
    /** @type {Origin} */
    this.origin = new Origin(this, agents.home, agents.profile);
  }

  get lastRoute() {
    const header = this.agent.session.requestHeader();
    return header && routeOf(header.config);
  }

  /** Undefined under a preset that has no plan mode. */
  get planMode() {
    return this.#ctx.get("agentPresets")?.serviceFor(this.agent, "planMode") ?? this.#ctx.get("planMode");
  }

  /** @param {string} key */
  projection(key) {
    return this.#ctx.get("sessionProjections")?.stateOf(this.agent.session, key);
  }

  describe() {
    const { id, root, project, forkedFrom, parentId: parent } = this;
    const cwd = this.agent.session.header.cwd;
    return { id, root, project, parent, forkedFrom, cwd, situation: this.situation() };
  }

  situation() {
    const plan = this.planMode?.get(this.agent);
    const {
      pressureTokens = 0,
      surfaceTokens = 0,
      sampledSurfaceTokens = 0,
    } = this.projection("contextPressure") ?? {};
    return {
      origin: this.origin.choice,
      last: this.lastRoute,
      planMode: plan?.pending ?? plan?.active,
      hasImages: this.#contextHasImages() || this.claimed.some(showsImage),
      contextTokens: Math.max(0, Math.round(pressureTokens + surfaceTokens - sampledSurfaceTokens)),
    };
  }

  /** Looks only at what is new, so that a long session's steps cost no more than a short one's. */
  #contextHasImages() {
    const { session } = this.agent;
    const { nodes, contentGeneration, replaceGeneration } = session.surface;
    const generation = contentGeneration ?? replaceGeneration;
    if (generation !== this.#images.generation) this.#images = { generation, scanned: 0, found: false };
    const images = this.#images;
    for (; !images.found && images.scanned < nodes.length; images.scanned++) {
      images.found = showsImage(session.deriveEventMessage(session.eventAt(nodes[images.scanned])));
    }
    return images.found;
  }
}

export class Agents {
  /** @type {Map<string, Tracked>} */
  #open = new Map();
  /** @type {((tracked: Tracked) => void)[]} */
  #setups = [];

  /**
   * @param {any} ctx
   * @param {string} home
   * @param {string} profile
   */
  constructor(ctx, home, profile) {
    this.ctx = ctx;
    this.home = home;
    this.profile = profile;
  }

  /** @param {string | undefined} id */
  get(id) {
    return this.#open.get(id ?? "");
  }

  /**
   * Run `setup` for every agent, now and to come.
   * @param {(tracked: Tracked) => void} setup
   */
  each(setup) {
    this.#setups.push(setup);
    for (const tracked of this.#open.values()) setup(tracked);
  }

  /**
   * Register something on one agent. Left to the agent's own scope it would outlive this plugin.
   * @param {Tracked} tracked
   * @param {(agentCtx: any) => () => void} register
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
    return [...this.#open.values()].map((tracked) => tracked.describe());
  }
}
