/** Watches a session's requests for stalls, and routes those that DSH makes for summaries and titles. */

import { importFromDsh } from "../../../adapter/packages.mjs";
import { configOf, failureOf, routeOf, sameModel } from "../../../adapter/shapes.mjs";
import { watchForStall } from "../../../adapter/stalls.mjs";
import { withReasoning } from "./thinking.mjs";

/** @import { Route } from "../../../adapter/shapes.mjs" */
/** @import { Tracked } from "../../../adapter/tracked.mjs" */

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function interceptStreams({ ctx, engine, agents, note }) {
  /** @type {WeakSet<object>} Requests are frozen, so we send copies, which pass our listener again. */
  const copies = new WeakSet();
  /** @type {(request: object) => object} How DSH's other listeners recognise the request of a step. */
  let markAsStep = (request) => request;
  importFromDsh(ctx, "dsh-llm").then((llm) => (markAsStep = llm?.markAgentLoopRequest ?? markAsStep));

  /** @param {any} copy */
  function send(copy) {
    copies.add(copy);
    return ctx.llm.stream(copy);
  }

  /**
   * The request in a form that its model accepts. In a session that was never rerouted, it is unchanged.
   * @param {Tracked} tracked
   * @param {any} request
   */
  const acceptable = (tracked, request) =>
    tracked.origin.hasForeignHistory ? withReasoning(request) : request;

  /**
   * @param {Tracked} tracked
   * @param {any} request
   * @returns {AsyncIterable<any> | undefined} Nothing if the request can go out as it is.
   */
  function streamOfStep(tracked, request) {
    tracked.lastRoute = routeOf(request);
    const [accepted, seconds] = [acceptable(tracked, request), tracked.plan?.stallTimeout];
    if (accepted === request && !seconds) return undefined;
    const givesUp = () => engine.ask("RequestStalled", tracked, {}, request.signal);
    return watchForStall((copy) => send(markAsStep(copy)), accepted, seconds, givesUp);
  }

  /**
   * Send a compaction or a title along the chain. Nobody reads these live, so a failed attempt is dropped.
   * @param {Tracked} tracked
   * @param {any} request
   */
  async function* streamOfHost(tracked, request) {
    const { reasoningEffort: _effort, ...controls } = request;
    /** @type {{purpose: string, route: Route, hops: object[]}} */
    const question = { purpose: request.purpose, route: routeOf(request), hops: [] };
    const ask = () => engine.ask("HostRequest", tracked, question, request.signal);
    const own = tracked.origin.rerouted ? tracked.origin.choice.route : question.route;
    const withoutEngine = { route: own, effort: sameModel(own, request) ? request.reasoningEffort : null };
    let attempt = (await ask()) ?? withoutEngine;
    let chunks = [];
    while (attempt) {
      const { route, effort, stallTimeout } = attempt;
      // A compaction logs, and is billed to, the model that its request names once it is done.
      if (!Object.isFrozen(request)) Object.assign(request, { provider: route.provider, model: route.model });
      const copy = acceptable(tracked, { ...controls, ...configOf({ ...route, effort }) });
      chunks = [];
      for await (const chunk of watchForStall(send, copy, stallTimeout)) chunks.push(chunk);
      const reason = chunks.at(-1)?.reason;
      if (reason?.kind !== "error") break;
      question.hops.push({ route, failure: failureOf(reason.failure) });
      attempt = await ask();
    }
    yield* chunks;
  }

  /**
   * Whether DSH took the model from the session's last header, and not from a setting of the user's.
   * @param {Tracked} tracked
   * @param {any} request
   */
  function followsHeader(tracked, request) {
    const config = request.purpose === "compaction" ? tracked.service("compaction")?.config : undefined;
    const policies = [config, ...(config?.modelPolicies ?? [])];
    const names = (/** @type {any} */ policy) =>
      sameModel(request, { provider: policy?.summarizationProvider, model: policy?.summarizationModel });
    return sameModel(request, tracked.headerRoute) && !policies.some(names);
  }

  /** @param {any} request */
  function streamOf(request) {
    const tracked = agents.get(request.sessionId);
    if (!tracked || copies.has(request)) return undefined;
    if (!request.purpose) return tracked.isInTurn ? streamOfStep(tracked, request) : undefined;
    if (followsHeader(tracked, request)) return streamOfHost(tracked, request);
    const accepted = acceptable(tracked, request);
    return accepted === request ? undefined : send(accepted);
  }

  // Not through `intercept`: this waterfall returns a stream, not a promise.
  ctx.on("llm/stream", (request, next) => note.attempt("model requests", () => streamOf(request)) ?? next(), {
    prepend: true,
  });
}
