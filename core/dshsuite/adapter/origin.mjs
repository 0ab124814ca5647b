/**
 * The route that an agent would use without us. DSH forgets it once a request has been rerouted, so
 * it is kept in `suite/origins`, where it can be read with no engine.
 */

import { readJson, sessionFile, writeJson } from "./files.mjs";
import { STARTED_AT } from "./note.mjs";
import { routeOf, sameModel } from "./shapes.mjs";

/** @import { Route } from "./shapes.mjs" */
/** @import { Tracked } from "./tracked.mjs" */
/** @typedef {{route: Route, kind: "default" | "launch" | "pick" | "asked", at: number}} Choice */

export class Origin {
  /** Whether a request was rerouted, after which DSH no longer knows the agent's own route. */
  rerouted;
  /** @type {boolean} Whether the history may hold replies that stock DSH would not have got. */
  hasForeignHistory;
  /** @type {Choice} */
  #choice;
  /** @type {Origin | undefined} */
  #inherited;
  /** @type {Route | undefined} */
  #lastProposal;
  #tracked;
  #path;
  #profile;

  /**
   * @param {Tracked} tracked
   * @param {string} home
   * @param {string} profile
   */
  constructor(tracked, home, profile) {
    const { agent, parent } = tracked;
    this.#tracked = tracked;
    this.#profile = profile;
    this.#path = sessionFile(home, "origins", agent.id);
    const forkedFrom = tracked.forkedFrom;
    const found = readJson(this.#path) ?? (forkedFrom && readJson(sessionFile(home, "origins", forkedFrom)));
    /** @type {Choice | undefined} */
    const stored = found?.route?.model ? { route: found.route, kind: found.kind, at: found.at } : undefined;
    const options = routeOf(agent.options);
    this.rerouted = Boolean(stored);
    this.hasForeignHistory = this.rerouted;
    if (parent) {
      const asked = tracked.isNew && !sameModel(options, parent.headerRoute ?? options);
      this.hasForeignHistory = parent.origin.hasForeignHistory || !tracked.isNew;
      this.#choice = stored ?? { route: options, kind: "asked", at: 0 };
      this.#inherited = asked || stored?.kind === "asked" ? undefined : parent.origin;
      this.rerouted = true;
      if (asked) this.#save();
    } else if (tracked.hasPicker) {
      this.#choice = stored ?? { route: tracked.headerRoute ?? options, kind: "default", at: 0 };
      const events = agent.session.snapshotEvents();
      const pick = events.findLast((/** @type {any} */ event) => event.type === "model/selection");
      const known = Math.max(this.#choice.at, found?.handedBackAt ?? 0);
      if (pick && pick.time / 1000 > known) this.pick(routeOf(pick.data), pick.time / 1000);
    } else {
      const relaunched = stored && !sameModel(stored.route, options);
      const at = relaunched ? STARTED_AT : (stored?.at ?? 0);
      this.#choice = { route: options, kind: "launch", at };
      if (relaunched) this.#save();
    }
  }

  /** @returns {Choice} */
  get choice() {
    return this.#inherited?.choice ?? this.#choice;
  }

  /** Whether a reroute has left another route than this one in the session's last request header. */
  get differsFromHeader() {
    const header = this.rerouted && this.#tracked.headerRoute;
    const { route } = this.choice;
    return Boolean(header && (!sameModel(header, route) || header.effort !== route.effort));
  }

  /**
   * @param {Route} route
   * @param {number} at
   */
  pick(route, at) {
    this.#choice = { route, kind: "pick", at };
    if (this.rerouted) this.#save();
  }

  /**
   * Learn from the route that DSH proposes for a request.
   * @param {Route} proposal
   */
  observe(proposal) {
    const before = this.#lastProposal;
    this.#lastProposal = proposal;
    if (this.#tracked.parent) return;
    if (this.#tracked.hasPicker) {
      if (!this.rerouted) this.#choice = { ...this.#choice, route: proposal };
      return;
    }
    // ACP logs no pick, but holds its selection; elsewhere a proposal mostly echoes our last route.
    const holdsSelection = this.#profile === "acp" && before;
    const changed = holdsSelection
      ? JSON.stringify(proposal) !== JSON.stringify(before)
      : ![before, this.#choice.route, this.#tracked.lastRoute].some((known) => sameModel(proposal, known));
    if (changed) this.pick(proposal, Date.now() / 1000);
  }

  /**
   * Make DSH use this route again once we are gone, in a way that we will not later take for a pick.
   * @param {(route: Route) => void} select
   */
  handBack(select) {
    const choice = this.#choice;
    if (!this.differsFromHeader) return;
    select(choice.route);
    writeJson(this.#path, { ...choice, handedBackAt: Date.now() / 1000 });
  }

  /** Store the origin, as a request is about to take another route. */
  markRerouted() {
    this.hasForeignHistory = true;
    if (this.rerouted) return;
    this.rerouted = true;
    this.#save();
  }

  #save() {
    writeJson(this.#path, this.#choice);
  }
}
