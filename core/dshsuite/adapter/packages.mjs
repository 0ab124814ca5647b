/** Imports DSH's own packages. */

/**
 * One of DSH's packages, as the instance that DSH itself uses. Undefined if this DSH lacks it.
 * @param {import("./index.mjs").Context} ctx
 * @param {string} name Without the scope.
 * @returns {Promise<any>}
 */
export async function importFromDsh(ctx, name) {
  try {
    return await ctx.get("loader").import(`@deepseek-ai/${name}`);
  } catch {
    return undefined;
  }
}
