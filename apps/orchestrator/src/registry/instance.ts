import { hash, randomUUID } from 'node:crypto';
import type { AgentKey, InstanceEntity, NewInstance } from '#persistence';
import type { Profile } from '#registry';
import type { Reading } from './cards/card-reader.js';

export function storedProfile(profile: Profile): Pick<InstanceEntity, 'profile' | 'digest'> {
  const text = JSON.stringify(profile);
  return { profile: text, digest: hash('sha256', text, 'base64url') };
}

export function storedReading({ url, profile, access, problem }: Reading) {
  return { url, access: JSON.stringify(access), ...storedProfile(profile), ...storedHealth(problem) };
}

/** The problem may quote the agent's own answer. */
export function storedHealth(problem?: string): Pick<InstanceEntity, 'state' | 'problem'> {
  if (problem === undefined) return { state: 'up', problem: null };
  return { state: 'down', problem: problem.slice(0, 500).replace(/[\p{Cc}\p{Cs}]+/gu, ' ') };
}

export function foreignInstance({ tenant, name }: AgentKey, reading: Reading): NewInstance {
  const { cardUrl } = reading;
  const place = { tenant, agent: name, cardUrl, publicCardUrl: cardUrl };
  return { ...place, source: 'api', boot: randomUUID(), ...storedReading(reading) };
}
