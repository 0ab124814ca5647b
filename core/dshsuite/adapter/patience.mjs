/** Questions that wait for a person, which may be for longer than any one engine lives. */

import { LinkLost } from "./link.mjs";

/**
 * Ask each new engine again. It never throws: once no engine can start, or on abort, there is no answer.
 * @param {import("./engine.mjs").Engine} engine
 * @param {string} topic
 * @param {import("./tracked.mjs").Tracked} tracked
 * @param {object} data
 * @param {AbortSignal} signal
 */
export async function askPatiently(engine, topic, tracked, data, signal) {
  for (;;) {
    try {
      return await engine.demand(topic, tracked, data, signal);
    } catch (error) {
      if (error instanceof LinkLost) continue;
      if (!signal.aborted) engine.wentWithout(tracked, error);
      return undefined;
    }
  }
}
