import type { Reservation } from './fair-share.js';

/**
 * Claims what `FairShare.pick` chose, which another replica may have claimed meanwhile. Gives each claim with its
 * candidate's reservation, and releases all the others, also when `claim` fails.
 *
 * @param keyOf is equal for a candidate and its claim.
 */
export async function claimPicked<Candidate, Claim>(
  picked: ReadonlyMap<Candidate, Reservation>,
  claim: (candidates: Candidate[]) => Promise<Claim[]>,
  keyOf: (work: Candidate | Claim) => string,
): Promise<[Claim, Reservation][]> {
  if (picked.size === 0) return [];
  const unused = new Map(Array.from(picked, ([candidate, place]) => [keyOf(candidate), place]));
  try {
    return (await claim([...picked.keys()])).map((claimed) => {
      const key = keyOf(claimed);
      const place = unused.get(key)!;
      unused.delete(key);
      return [claimed, place];
    });
  } finally {
    for (const place of unused.values()) place.release();
  }
}
