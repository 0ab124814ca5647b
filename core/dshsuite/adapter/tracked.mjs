/** What the adapter knows about one open agent. */

import { Origin } from "./origin.mjs";
import { routeOf } from "./shapes.mjs";

/** @import { Agents } from "./agents.mjs" */
/** @import { Route } from "./shapes.mjs" */

/**
 * @param {any} part A message, or one of its blocks.
 * @returns {boolean}
 */
const showsImage = (part) =>
  part?.type === "image" ? !part.offloaded : Boolean(part?.content?.some?.(showsImage));

const SERVICES_MS = 250;

/**
 * Cordis traces each use of a service for the effects that it may register. Reads have none.
 * @param {any} service
 */
const bare = (service) => service?.[Symbol.for("cordis.original")] ?? service;

export class Tracked {
  /** @type {any[]} Messages that the current step has taken from the inbox. */
  claimed = [];
  /** @type {any} What the engine has planned for the current step. */
  plan;
  /** @type {Map<string, {arguments: unknown, content?: unknown}>} Its calls by id, with results as they came. */
  running = new Map();
  /** @type {any} The call of one of our tools that is running alone, for calls nested in it. */
  execution;
  /**
   * The route that came with the step's plan. Any later question to the engine may outdate it.
   * @type {{route: Route | null, origin: Route, at: number} | undefined}
   */
  settled;
  #images = { generation: -1, scanned: 0, found: false };
  /** @type {{at: number, planMode: any, projections: any, sessions: any} | undefined} */
  #services;
  /** @type {object | undefined} */
  #situation;
  #ctx;
  #note;

  /**
   * @param {Agents} agents
   * @param {any} agent
   * @param {boolean} isNew
   */
  constructor(agents, agent, isNew) {
    const { parentSession, origin, cwd } = agent.session.header;
    this.#ctx = agents.ctx;
    this.#note = agents.note;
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
    const header = agent.session.requestHeader();
    /** @type {Route | undefined} Followed from here on, as DSH walks all tools whenever it is asked. */
    this.lastRoute = header && routeOf(header.config);
    this.hasPicker = this.projection("modelSelection") !== undefined;
    /** @type {Origin} */
    this.origin = new Origin(this, agents.home, agents.note.profile);
  }

  /** Undefined under a preset that has no plan mode. */
  get planMode() {
    return this.#current.planMode;
  }

  /** @returns {string | undefined} */
  get cwd() {
    return this.projection("workingDirectory") ?? undefined;
  }

  /** Write the session's latest events to its log. */
  async flush() {
    try {
      await this.#current.sessions.flush(this.agent.session);
    } catch {} // A log that cannot be written is DSH's to report.
  }

  /** @param {string} key */
  projection(key) {
    return this.#current.projections?.stateOf(this.agent.session, key);
  }

  /** Finding a service costs more than using it, so a running agent keeps them for a moment. */
  get #current() {
    const now = performance.now();
    if (!this.#services || this.agent.status !== "running" || now - this.#services.at > SERVICES_MS) {
      const ctx = this.#ctx;
      const planMode = ctx.get("agentPresets")?.serviceFor(this.agent, "planMode") ?? ctx.get("planMode");
      const [projections, sessions] = ["sessionProjections", "sessions"].map((name) => bare(ctx.get(name)));
      this.#services = { at: now, planMode, projections, sessions };
    }
    return this.#services;
  }

  describe() {
    const { id, root, project, forkedFrom, parentId: parent } = this;
    const cwd = this.agent.session.header.cwd;
    return { id, root, project, parent, forkedFrom, cwd, situation: this.situation() };
  }

  /** Within a step, all that changes for certain is the route that its request took. */
  situationInStep() {
    return this.#situation ? { ...this.#situation, last: this.lastRoute } : this.situation();
  }

  situation() {
    const planMode = this.#note.attempt("plan mode", () => this.#isPlanning());
    const hasImages = this.#note.attempt("images", () => this.#contextHasImages());
    const {
      pressureTokens = 0,
      surfaceTokens = 0,
      sampledSurfaceTokens = 0,
    } = this.#note.attempt("context size", () => this.projection("contextPressure")) ?? {};
    this.#situation = {
      origin: this.origin.choice,
      last: this.lastRoute,
      planMode,
      hasImages: hasImages || this.claimed.some(showsImage),
      contextTokens: Math.max(0, Math.round(pressureTokens + surfaceTokens - sampledSurfaceTokens)),
    };
    return this.#situation;
  }

  /** What the service's `get` would say, without the lookups that make it a step's dearest read. */
  #isPlanning() {
    const pending = bare(this.planMode)?.pendingIntents?.get(this.agent.session);
    return (pending ?? this.projection("plan"))?.active;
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
