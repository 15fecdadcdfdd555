const SWEEPS = 8;
const RIDGE = 0.15;

/** Turns a cosine into a similarity that favours close neighbours over many distant ones. */
export const kernel = (cosine: number): number => (cosine > 0 ? (cosine + cosine * cosine) / 2 : 0);

/** How strongly resembling each kind of passage speaks for its card. */
export const VOTES = { example: 1, name: 0.8, tag: 0.3, description: 0.8, whole: 2.5 };

/**
 * Kernel ridge regression: how much of each neighbour it takes to rebuild the request. Unlike plain similarity, this
 * gives no credit for what a closer neighbour already explains, so the words that tell two skills apart decide.
 *
 * @param toRequest each neighbour's similarity to the request
 * @param between their similarities to each other, row by row
 */
export function sharesOf(toRequest: readonly number[], between: Float32Array): Float64Array {
  const size = toRequest.length;
  const shares = new Float64Array(size);
  const unexplained = new Float64Array(toRequest);
  // Gauss-Seidel, which converges because a matrix of similarities is positive semi-definite.
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (let row = 0; row < size; row++) {
      const step = (unexplained[row]! - RIDGE * shares[row]!) / (between[row * size + row]! + RIDGE);
      shares[row]! += step;
      for (let column = 0; column < size; column++) unexplained[column]! -= step * between[row * size + column]!;
    }
  }
  return shares;
}

/** The positions of the `count` highest positive values, highest first. */
export function highest(values: ArrayLike<number>, count: number): number[] {
  const best: number[] = [];
  let floor = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at]!;
    if (value <= floor) continue;
    let place = Math.min(best.length, count - 1);
    for (; place > 0 && values[best[place - 1]!]! < value; place--) best[place] = best[place - 1]!;
    best[place] = at;
    if (best.length === count) floor = values[best[count - 1]!]!;
  }
  return best;
}
