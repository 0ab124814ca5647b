/** Finds a plugin's entry point as Node would, and lets it import DSH's own packages. */

import Module, { createRequire, registerHooks } from "node:module";
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { readJson } from "../../../adapter/files.mjs";

const SELF_REFERENCE = "dshsuite-self:";
const DSH_SCOPE = "@deepseek-ai/";

/**
 * Make plugins import DSH's instance of its packages. DSH would not recognise the services of a second one.
 * @param {any} ctx
 * @param {string} root The folder that holds the copies of all plugins, and of their dependencies.
 */
export function hookImports(ctx, root) {
  const inside = `${pathToFileURL(root).href}/`;
  const dsh = pathToFileURL(process.argv[1]).href;
  const hooks = registerHooks({
    resolve(specifier, context, next) {
      if (specifier.startsWith(SELF_REFERENCE)) {
        const [name, parentURL] = JSON.parse(specifier.slice(SELF_REFERENCE.length));
        return next(name, { ...context, parentURL });
      }
      const { parentURL } = context; // `next` writes into the context.
      if (specifier.startsWith(DSH_SCOPE) && parentURL?.startsWith(inside)) {
        try {
          return next(specifier, { ...context, parentURL: dsh });
        } catch {}
      }
      return next(specifier, { ...context, parentURL });
    },
  });
  // The `require` of an imported CommonJS module resolves before any hook is asked.
  const commonJs = /** @type {any} */ (Module);
  const resolveFilename = commonJs._resolveFilename;
  commonJs._resolveFilename = (/** @type {string} */ request, /** @type {any[]} */ ...rest) => {
    if (request.startsWith(DSH_SCOPE) && rest[0]?.filename?.startsWith(root + sep)) {
      try {
        return createRequire(dsh).resolve(request);
      } catch {}
    }
    return resolveFilename.call(Module, request, ...rest);
  };
  ctx.effect(() => () => {
    hooks.deregister();
    commonJs._resolveFilename = resolveFilename;
  });
}

/**
 * @param {string} folder
 * @returns {string} The URL of the package's `exports`, else of its `main`, else of its `index.js`.
 */
export function entryOf(folder) {
  const manifest = join(folder, "package.json");
  const { name, exports } = readJson(manifest);
  if (!exports) return pathToFileURL(createRequire(manifest).resolve(`.${sep}`)).href;
  return import.meta.resolve(SELF_REFERENCE + JSON.stringify([name, pathToFileURL(manifest).href]));
}
