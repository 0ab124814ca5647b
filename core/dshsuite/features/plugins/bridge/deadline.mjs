/** Limits how long a plugin's code may keep us waiting. */

/**
 * @template T
 * @param {number} seconds
 * @param {string} doing Completes "it did not finish …".
 * @param {Promise<T> | T} work
 * @returns {Promise<T>}
 */
export async function withDeadline(seconds, doing, work) {
  let timer;
  const overdue = new Promise((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`it did not finish ${doing} in ${seconds} s`)), seconds * 1000);
  });
  try {
    return await Promise.race([work, overdue]);
  } finally {
    clearTimeout(timer);
  }
}
