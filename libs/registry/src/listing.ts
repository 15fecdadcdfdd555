import { type AgentEntity, SHARED } from '#persistence';
import type { Peer, PeerInstance } from './peer.js';
import type { Profile, SkillProfile } from './profile.js';
import { byPreference } from './versions.js';

export interface ListedInstance extends PeerInstance {
  profile: Profile;
  /** Changes when the profile does. */
  digest: string;
}

/** A skill of an agent, in every version that has it. */
export interface Offer {
  agent: AgentEntity;
  /** As the preferred version describes it, with what the agent's administrator added. */
  skill: SkillProfile;
  profile: Profile;
  digest: string;
  /** In order of preference. */
  versions: Peer[];
  weights: ReadonlyMap<string, number>;
}

export interface Listing {
  agent: AgentEntity;
  offers: Map<string, Offer>;
}

/** @param instances The one that joined last comes first, and its card speaks for its version. */
export function listingOf(agent: AgentEntity, instances: readonly ListedInstance[]): Listing {
  const offers = new Map<string, Offer>();
  const weights = new Map(Object.entries(agent.weights ?? {}));
  const preferred = instances.toSorted((a, b) => byPreference(a.profile.version, b.profile.version));
  for (const { profile, digest, ...instance } of preferred) {
    for (const declared of profile.skills) {
      const skill = underPolicy(declared, agent);
      const offer = offers.get(skill.id) ?? { agent, skill, profile, digest, versions: [], weights };
      offers.set(skill.id, offer);
      const peer = offer.versions.find(({ version }) => version === profile.version);
      if (peer) addInstance(peer, peerOf(agent, profile, skill, instance));
      else offer.versions.push(peerOf(agent, profile, skill, instance));
    }
  }
  return { agent, offers };
}

export function underPolicy(skill: SkillProfile, agent: AgentEntity): SkillProfile {
  const added = agent.examples && Object.hasOwn(agent.examples, skill.id) ? agent.examples[skill.id]! : [];
  return {
    ...skill,
    // The router reads only so many examples, so the administrator's come first.
    examples: [...added, ...skill.examples],
    effects: agent.effects ?? skill.effects,
    scopes: [...new Set([...agent.scopes, ...skill.scopes])],
  };
}

function peerOf(agent: AgentEntity, profile: Profile, skill: SkillProfile, instance: PeerInstance): Peer {
  return {
    agent: agent.name,
    version: profile.version,
    skill: skill.id,
    effects: skill.effects,
    deduplicates: profile.deduplicates,
    enrolled: agent.app !== null,
    tenant: agent.tenant === SHARED ? undefined : agent.tenant,
    timeoutMs: agent.timeoutMs ?? undefined,
    instances: [instance],
  };
}

/** During a rollout the instances of one version may disagree. A call may reach any, so the least promise holds. */
function addInstance(peer: Peer, other: Peer): void {
  peer.instances.push(...other.instances);
  // A foreign agent's instances may not share their tasks.
  peer.deduplicates &&= other.deduplicates && peer.enrolled;
  if (peer.effects === 'none' || other.effects === 'unknown') peer.effects = other.effects;
}
