/** When our row is removed from a running web profile, its sessions go back to their own models. */

import { ACTIVE, configOf } from "../../../adapter/shapes.mjs";

/** @param {import("../../../adapter/index.mjs").Suite} suite */
export function restoreModelsOnUninstall({ ctx, agents }) {
  ctx.effect(() => () => {
    // When DSH itself is stopping, the sessions will be routed again.
    if (ctx.fiber.parent.fiber.state !== ACTIVE) return;
    // The picker's own method would also make the model the default for new sessions.
    const selections = ctx.root.get("sessionController")?.agents;
    if (!selections?.selectForNextRequest) return;
    for (const { agent, origin, hasPicker, parentId } of agents.all()) {
      if (hasPicker && !parentId)
        origin.handBack((route) => selections.selectForNextRequest(agent, configOf(route)));
    }
  });
}
