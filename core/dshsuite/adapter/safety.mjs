/** Keeps a fault of ours, or a DSH that differs from what we expect, from ending a turn. */

/** @typedef {(...values: any[]) => any} Listener */

/**
 * Wrap a waterfall listener so that, if it throws, DSH gets the result that it would have got without it.
 * @param {Listener} listener Its last argument is `next`.
 * @param {(error: unknown, values: any[]) => void} onFault Not called for an error that came from `next`.
 * @returns {Listener}
 */
export function failSafe(listener, onFault) {
  return async (...values) => {
    const next = values.pop();
    /** @type {Promise<unknown> | undefined} */
    let stock;
    const nextOnce = () => (stock ??= (async () => next())());
    try {
      return await listener(...values, nextOnce);
    } catch (error) {
      const result = await nextOnce();
      onFault(error, values);
      return result;
    }
  };
}
