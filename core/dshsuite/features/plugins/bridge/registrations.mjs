/** Records the tools and web routes that each plugin has registered. DSH keeps no record of that. */

/** @import { Blame, Guest } from "./blame.mjs" */

const ROUTE_TABLES = ["exact", "prefixes", "upgrades"];

export class Registrations {
  /** @type {Map<string, {owner?: Guest, size: number}>} */
  #tools = new Map();
  /** @type {WeakMap<object, Guest | undefined>} */
  #routeOwners = new WeakMap();
  /** @type {Map<string, object>[]} */
  #routeTables = [];

  /**
   * @param {import("../../../adapter/index.mjs").Context} ctx
   * @param {Blame} blame
   */
  constructor(ctx, blame) {
    const noteTools = () => {
      const known = this.#tools;
      this.#tools = new Map();
      for (const schema of ctx.tools.schemas()) {
        const tool = known.get(schema.name) ?? { owner: blame.caller(), size: JSON.stringify(schema).length };
        this.#tools.set(schema.name, tool);
      }
    };
    noteTools();
    ctx.on("tools/change", noteTools);
    ctx.inject(["webServer"], (scope) => {
      const tables = ROUTE_TABLES.map((name) => scope.webServer[name]).filter(
        (table) => table instanceof Map,
      );
      this.#routeTables = tables;
      for (const table of tables) {
        table.set = (path, route) => {
          this.#routeOwners.set(route, blame.caller());
          return Map.prototype.set.call(table, path, route);
        };
        scope.effect(() => () => Reflect.deleteProperty(table, "set"));
      }
    });
  }

  /**
   * @param {Guest} guest
   * @returns {Record<string, number>} The characters of schema, by tool.
   */
  toolsOf(guest) {
    const owned = [...this.#tools].filter(([, tool]) => tool.owner === guest);
    return Object.fromEntries(owned.map(([name, tool]) => [name, tool.size]));
  }

  /**
   * Remove left-over routes. A route outlives its plugin unless the plugin wrapped it in `ctx.effect`.
   * @param {(owner: Guest, path: string) => boolean} isLeftOver
   * @returns {string[]} The paths that were cleared.
   */
  clearRoutes(isLeftOver) {
    const cleared = [];
    for (const table of this.#routeTables) {
      for (const [path, route] of table) {
        const owner = this.#routeOwners.get(route);
        if (owner && isLeftOver(owner, path) && table.delete(path)) cleared.push(path);
      }
    }
    return cleared;
  }
}
