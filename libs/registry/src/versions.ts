import compare from 'semver/functions/compare.js';
import coerce from 'semver/functions/coerce.js';
import parse from 'semver/functions/parse.js';
import satisfies from 'semver/functions/satisfies.js';
import type { Peer } from './peer.js';

/** A card's version is free text. `1.2` and `v2` are read as semver, and one with no number as 0.0.0. */
function semverOf(version: string): string {
  return (parse(version) ?? coerce(version))?.version ?? '0.0.0';
}

function isPrerelease(version: string): boolean {
  return semverOf(version).includes('-');
}

/** Sorts the version to prefer first: the highest, with prereleases after all releases. */
export function byPreference(a: string, b: string): number {
  return Number(isPrerelease(a)) - Number(isPrerelease(b)) || compare(semverOf(b), semverOf(a));
}

export function inRange(version: string, range = '*'): boolean {
  return range === '*' || range === version || satisfies(semverOf(version), range);
}

export function isHealthy(peer: Peer): boolean {
  return peer.instances.some(({ healthy }) => healthy);
}

/**
 * Chooses among versions, given in order of preference: a healthy one by weight, or else the first healthy one, or
 * else the first. So a canary that goes down gives its share to the others.
 */
export function chooseVersion(
  peers: readonly Peer[],
  weights: ReadonlyMap<string, number>,
  random: () => number = Math.random,
): Peer | undefined {
  const healthy = peers.filter(isHealthy);
  const weightOf = (peer: Peer) => weights.get(peer.version) ?? 0;
  let remaining = random() * healthy.reduce((total, peer) => total + weightOf(peer), 0);
  return healthy.find((peer) => (remaining -= weightOf(peer)) < 0) ?? healthy[0] ?? peers[0];
}
