/** Makes a stream of work that reports to a callback. The work's signal aborts if the reader leaves early. */
export function streamOf<Piece>(
  work: (emit: (piece: Piece) => void, signal: AbortSignal) => Promise<unknown>,
): ReadableStream<Piece> {
  const left = new AbortController();
  let failure: { error: unknown } | undefined;
  let isDrained = false;
  return new ReadableStream<Piece>(
    {
      start(controller) {
        const emit = (piece: Piece): void => {
          isDrained = false;
          if (!left.signal.aborted) controller.enqueue(piece);
        };
        work(emit, left.signal).then(
          () => left.signal.aborted || controller.close(),
          // An error empties the queue, so it waits until the pieces before it are read.
          (error: unknown) => (isDrained ? controller.error(error) : (failure = { error })),
        );
      },
      pull(controller) {
        isDrained = true;
        if (failure) controller.error(failure.error);
      },
      cancel: (reason) => left.abort(reason),
    },
    { highWaterMark: 0 },
  );
}
