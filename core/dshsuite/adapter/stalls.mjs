/** Ends a model request that yields nothing. Keep-alive lines reset DSH's own timer, but yield no chunk. */

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * The chunks of a request. If it is given up, the last one reports a failure with the code `STALLED`.
 * @param {(request: any) => AsyncIterable<any>} send
 * @param {any} request
 * @param {number | null | undefined} seconds The longest silence. Without it, the request is not watched.
 * @param {() => Promise<boolean> | boolean} givesUp Asked after each such silence.
 * @returns {AsyncIterable<any>}
 */
export async function* watchForStall(send, request, seconds, givesUp = () => true) {
  if (!seconds) return yield* send(request);
  const stall = new AbortController();
  const signal = AbortSignal.any([stall.signal, request.signal].filter(Boolean));
  const failure = { code: "STALLED", message: `The model sent nothing for ${seconds} s.` };
  let received = 0;
  const onSilence = async () => {
    const before = received;
    if ((await givesUp()) && received === before) stall.abort();
  };
  const timer = setTimeout(onSilence, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  try {
    for await (const chunk of send({ ...request, signal })) {
      received += 1;
      timer.refresh();
      const wasGivenUp = chunk.type === "finish" && stall.signal.aborted && !request.signal?.aborted;
      yield wasGivenUp ? { type: "finish", reason: { kind: "error", failure } } : chunk;
    }
  } finally {
    clearTimeout(timer);
  }
}
