/** What the adapter knows about one open agent. */

import { Origin } from "./origin.mjs";
import { routeOf, sameModel } from "./shapes.mjs";

/** @import { Agents } from "./agents.mjs" */
/** @import { Route } from "./shapes.mjs" */

/**
 * @typedef {object} RunningCall
 * @property {unknown} arguments
 * @property {unknown} [content] Its result, before any shortening.
 * @property {boolean} [awaitedJob] It waited for a background job that is still running.
 */

/**
 * @param {any} part A message, or one of its blocks.
 * @returns {boolean}
 */
const showsImage = (part) =>
  part?.type === "image" ? !part.offloaded : Boolean(part?.content?.some?.(showsImage));

/**
 * The route of the last request that got a reply. The last header may be one that we logged with no request.
 * @param {any} session
 */
function lastAnsweredRoute(session) {
  let isAnswered = false;
  for (let seq = session.seq - 1; seq >= 0; seq--) {
    const { type, data } = session.eventAt(seq) ?? {};
    if (type === "assistant/message" && !data.interrupted) isAnswered = true;
    if (type === "request/header" && isAnswered) return routeOf(data.header.config);
  }
}

export class Tracked {
  isInTurn = false;
  /** @type {any[]} Messages that the current step has taken from the inbox. */
  claimed = [];
  /** @type {any} What the engine has planned for the current step. */
  plan;
  /** @type {Map<string, RunningCall>} Its running tool calls, by id. */
  running = new Map();
  /** @type {any} The call of one of our tools that is running alone, for calls nested in it. */
  execution;
  #images = { generation: -1, scanned: 0, found: false };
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
    /** @type {Route | undefined} The route of its last request. */
    this.lastRoute = lastAnsweredRoute(agent.session) ?? this.headerRoute;
    this.hasPicker = this.projection("modelSelection") !== undefined;
    /** @type {Origin} */
    this.origin = new Origin(this, agents.home, agents.note.profile);
  }

  /** The route of the last request header, less an effort that DSH filled in by default. */
  get headerRoute() {
    const { config, adapterDefaults } = this.agent.session.requestHeader() ?? {};
    if (!config) return undefined;
    return routeOf(adapterDefaults?.reasoningEffort ? { ...config, reasoningEffort: undefined } : config);
  }

  /**
   * The route of a logged model call, which names its model but not its effort.
   * @param {any} data The data of its event.
   */
  routeOfCall(data) {
    const named = routeOf(data.message?.source ?? data);
    if (!named.model) return this.lastRoute;
    return [this.lastRoute, this.origin.choice.route].find((route) => sameModel(route, named)) ?? named;
  }

  /** DSH's plan mode service. Undefined under a preset that has none. */
  get planMode() {
    return this.service("planMode");
  }

  /** @returns {string | undefined} */
  get cwd() {
    return this.projection("workingDirectory") ?? undefined;
  }

  /** Write the session's latest events to its log. */
  async flush() {
    try {
      await this.#ctx.get("sessions").flush(this.agent.session);
    } catch {} // A log that cannot be written is DSH's to report.
  }

  /**
   * One of DSH's services, as the agent's preset provides it.
   * @param {string} name
   */
  service(name) {
    return this.#ctx.get("agentPresets")?.serviceFor(this.agent, name) ?? this.#ctx.get(name);
  }

  /**
   * One of the states that DSH derives from the session's log.
   * @param {string} key
   */
  projection(key) {
    return this.#ctx.get("sessionProjections")?.stateOf(this.agent.session, key);
  }

  /** The engine's `Agent`. */
  describe() {
    const { id, root, project, forkedFrom, parentId: parent } = this;
    const cwd = this.agent.session.header.cwd;
    return { id, root, project, parent, forkedFrom, cwd, situation: this.situation() };
  }

  /** The latest situation, with the route that the step's request took. */
  situationInStep() {
    return this.#situation ? { ...this.#situation, last: this.lastRoute } : this.situation();
  }

  /** The engine's `Situation`, as it is now. */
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

  /** Whether plan mode is on. A switch that waits for the next step counts as made. */
  #isPlanning() {
    const state = this.planMode?.get(this.agent);
    return state?.pending ?? state?.active;
  }

  /** Whether the context holds an image. Only new messages are scanned, so a long session stays quick. */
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
