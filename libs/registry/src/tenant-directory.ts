import { TaskFailure } from '#agent';
import { type Caller, hasScope } from '#auth';
import type { Listing, Offer } from './listing.js';
import type { Peer, PeerInstance } from './peer.js';
import { chooseVersion, inRange, isHealthy } from './versions.js';

/** The registry at one moment, as one tenant sees it. */
export class TenantDirectory {
  /** What a request that names no agent may be given to. */
  readonly routable: readonly Offer[];
  /** Every scope that one of those needs. */
  readonly scopes: readonly string[];
  private readonly listings: ReadonlyMap<string, Listing>;
  private readonly bySkill = new Map<string, Offer[]>();

  /** Of two listings with one name, the later is used. */
  constructor(listings: readonly Listing[]) {
    this.listings = new Map(listings.map((listing) => [listing.agent.name, listing]));
    const offers = [...this.listings.values()].flatMap((listing) => [...listing.offers.values()]);
    for (const offer of offers) {
      const others = this.bySkill.get(offer.skill.id);
      if (others) others.push(offer);
      else this.bySkill.set(offer.skill.id, [offer]);
    }
    this.routable = offers.filter((offer) => this.isRoutable(offer));
    this.scopes = [...new Set(this.routable.flatMap(({ skill }) => skill.scopes))];
  }

  resolve(reference: string, caller: Caller, range?: string): Peer {
    const offer = this.find(reference);
    const { agent, skill, versions, weights } = offer;
    const scope = missingScope(offer, caller);
    if (!agent.enabled) {
      const [standIn] = scope ? [] : this.standIns({ agent: agent.name, skill: skill.id, version: '' }, caller);
      if (standIn) return standIn;
      throw failure('agent_disabled', `The agent ${agent.name} is disabled`, agent.name);
    }
    if (scope) throw failure('missing_scope', `${agent.name}/${skill.id} needs the scope ${scope}`, agent.name);

    const matching = versions.filter(({ version }) => inRange(version, range));
    const peer = chooseVersion(matching, weights);
    if (peer) return { range, ...peer };
    const known = versions.map(({ version }) => version).join(', ');
    throw failure('no_matching_version', `No version of ${agent.name} matches ${range}. It has ${known}`, agent.name);
  }

  /**
   * An enrolled agent's versions share its tasks, so any in range can take over. A foreign agent's do not, but its one
   * instance may have changed its version.
   */
  locate(agent: string, version: string, skill: string, range?: string): Peer {
    const versions = this.versionsOf(agent, skill);
    const recorded = versions.find((peer) => peer.version === version);
    const successors = versions.filter((peer) => inRange(peer.version, range));
    const stays = recorded && (!recorded.enrolled || isHealthy(recorded));
    const peer = stays ? recorded : (successors.find(isHealthy) ?? recorded ?? successors[0]);
    if (!peer) throw failure('unknown_skill', `${agent}/${skill} ${version} is no longer registered`, agent);
    return { range, ...peer };
  }

  versionsOf(agent: string, skill: string): Peer[] {
    return this.listings.get(agent)?.offers.get(skill)?.versions ?? [];
  }

  replicasOf(agent: string): PeerInstance[] {
    const offers = [...(this.listings.get(agent)?.offers.values() ?? [])];
    const instances = offers.flatMap(({ versions }) => versions.flatMap((peer) => peer.instances));
    return [...new Map(instances.map((instance) => [instance.url, instance])).values()];
  }

  standIns(
    { agent, skill, version, range }: Pick<Peer, 'agent' | 'skill' | 'version' | 'range'>,
    caller: Caller,
  ): Peer[] {
    const usable = (this.bySkill.get(skill) ?? []).filter(
      (offer) => offer.agent.enabled && !missingScope(offer, caller),
    );
    const otherVersions = (usable.find((offer) => offer.agent.name === agent)?.versions ?? [])
      .filter((peer) => peer.version !== version && inRange(peer.version, range) && isHealthy(peer))
      .map((peer) => ({ range, ...peer }));
    const declared = usable
      .filter((offer) => offer.agent.fallbackFor === agent)
      .flatMap((offer) => chooseVersion(offer.versions, offer.weights) ?? []);
    return [...otherVersions, ...declared];
  }

  private find(reference: string): Offer {
    // A foreign skill's id may itself hold a slash.
    const slash = reference.indexOf('/');
    const listing = slash < 0 ? undefined : this.listings.get(reference.slice(0, slash));
    if (listing) {
      const id = reference.slice(slash + 1);
      const offer = listing.offers.get(id);
      if (!offer) throw failure('unknown_skill', `${listing.agent.name} has no skill ${id}`, listing.agent.name);
      return offer;
    }
    const offers = this.bySkill.get(reference) ?? [];
    const routable = offers.filter((offer) => this.isRoutable(offer));
    if (routable.length > 1) {
      const choices = routable.map(({ agent }) => `${agent.name}/${reference}`).join(', ');
      throw failure('ambiguous_skill', `Several agents offer ${reference}. Name one of ${choices}`);
    }
    const offer = routable[0] ?? offers[0];
    if (!offer) throw failure('unknown_skill', `No agent offers ${reference}`);
    return offer;
  }

  /** A stand-in's copy of a skill waits behind the original, unless that is disabled or the two back each other. */
  private isRoutable({ agent, skill }: Offer): boolean {
    if (!agent.enabled) return false;
    const passed = new Set<string>();
    let original = agent.fallbackFor;
    while (original !== null && !passed.has(original)) {
      passed.add(original);
      const offer = this.listings.get(original)?.offers.get(skill.id);
      if (!offer?.agent.enabled) return passed.size === 1;
      original = offer.agent.fallbackFor;
    }
    return passed.size === 0 || passed.has(agent.name);
  }
}

export function missingScope({ skill }: Offer, caller: Caller): string | undefined {
  return skill.scopes.find((scope) => !hasScope(caller, scope));
}

function failure(code: string, message: string, agent?: string): TaskFailure {
  return new TaskFailure(message, { code, agent });
}
