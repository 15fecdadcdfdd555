import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { AppIdentity, type Caller, hasScope } from '#auth';
import { Settings } from '#config';
import { Refreshed, RegistryRepository, type RegistrySnapshot, SHARED } from '#persistence';
import { type Listing, listingOf, type Offer } from './listing.js';
import type { ForeignAccess, Peer, PeerInstance } from './peer.js';
import type { Profile, SkillProfile } from './profile.js';
import { missingScope, TenantDirectory } from './tenant-directory.js';
import { isHealthy } from './versions.js';

export interface DirectorySkill extends Omit<SkillProfile, 'id'> {
  agent: string;
  skill: string;
  agentDescription: string;
  /** Whether it is an app of this network, and not a foreign agent. */
  enrolled: boolean;
}

/** Who offers which skill: this process's copy of the registry, read from the database and not the orchestrator. */
@Injectable()
export class Directory implements OnModuleInit, OnModuleDestroy {
  private revision?: string;
  private profiles = new Map<string, Profile>();
  private listings = new Map<string, Listing[]>();
  private readonly views = new Map<string, TenantDirectory>();
  private readonly skillsByAudience = new LRUCache<string, readonly DirectorySkill[]>({ max: 1000 });
  /** Outlives a reload, so that a change of health or of another tenant's agents rebuilds nobody's router. */
  private readonly skillsByContent = new LRUCache<string, readonly DirectorySkill[]>({ max: 100 });
  private readonly copy: Refreshed<RegistrySnapshot, void>;

  constructor(
    registry: RegistryRepository,
    private readonly app: AppIdentity,
    settings: Settings,
  ) {
    this.copy = new Refreshed({
      name: 'The registry',
      load: () => registry.readSince(this.revision, [...this.profiles.keys()]),
      build: (snapshot) => this.adopt(snapshot),
      listen: (onChange) => registry.onChange(onChange),
      everyMs: settings.DIRECTORY_POLL_INTERVAL,
    });
  }

  onModuleInit(): Promise<void> {
    return this.copy.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.copy.stop();
  }

  /**
   * Chooses the target of a new call to `skill` or `agent/skill`.
   * @throws TaskFailure `unknown_skill`, `ambiguous_skill`, `agent_disabled`, `missing_scope` or `no_matching_version`.
   */
  resolve(reference: string, caller: Caller, { version }: { version?: string } = {}): Promise<Peer> {
    return this.lookUp(caller, (view) => view.resolve(reference, caller, version));
  }

  /** Finds the target of a call that is under way, even if it has since been disabled. */
  locate(agent: string, version: string, skill: string, caller: Caller, range?: string): Promise<Peer> {
    return this.lookUp(caller, (view) => view.locate(agent, version, skill, range));
  }

  /** Whether a healthy instance of the agent has the skill. */
  isServed(agent: string, skill: string, caller: Caller): boolean {
    return this.viewOf(caller).versionsOf(agent, skill).some(isHealthy);
  }

  /** Whether the agent, or a stand-in for it, has a healthy instance with the skill. */
  isAvailable(agent: string, skill: string, caller: Caller): boolean {
    return (
      this.isServed(agent, skill, caller) ||
      this.viewOf(caller).standIns({ agent, skill, version: '' }, caller).some(isHealthy)
    );
  }

  /** Every instance of an enrolled agent. They share its tasks, whatever their versions and skills. */
  replicasOf(agent: string, caller: Caller): PeerInstance[] {
    return this.viewOf(caller).replicasOf(agent);
  }

  /** What may take a call that `peer` could not: its other versions in range, then the agents declared for it. */
  standIns(peer: Peer, caller: Caller): Peer[] {
    return this.viewOf(caller).standIns(peer, caller);
  }

  /**
   * The skills of other apps that the caller may use. The same skills are always the same array.
   * `withheld` adds the public ones whose `scopes` the caller lacks, so that a request for one can be refused as that,
   * instead of going to the next best skill.
   */
  skills(caller: Caller, { withheld = false } = {}): readonly DirectorySkill[] {
    const view = this.viewOf(caller);
    const held = view.scopes.filter((scope) => hasScope(caller, scope));
    const audience = JSON.stringify([this.tenantOf(caller), held, withheld]);
    let skills = this.skillsByAudience.get(audience);
    if (!skills) {
      const offers = view.routable
        .filter((offer) => offer.agent.app !== this.app.name)
        .filter((offer) => (withheld && !offer.skill.hidden) || !missingScope(offer, caller));
      const content = JSON.stringify(
        offers.map(({ agent, digest, skill }) => [
          agent.name,
          digest,
          skill.id,
          skill.effects,
          skill.scopes,
          agent.examples?.[skill.id],
        ]),
      );
      skills = this.skillsByContent.get(content) ?? offers.map(describe);
      this.skillsByContent.set(content, skills);
      this.skillsByAudience.set(audience, skills);
    }
    return skills;
  }

  /** Catches up with what is committed by now. Callers share one read, and a failed read keeps the last copy. */
  refresh(): Promise<void> {
    return this.copy.refresh();
  }

  /** A miss is checked against the database, as the agent may have joined or come back a moment ago. */
  private async lookUp(caller: Caller, find: (view: TenantDirectory) => Peer): Promise<Peer> {
    try {
      const peer = find(this.viewOf(caller));
      if (isHealthy(peer)) return peer;
    } catch {
      // The second look gives the reason.
    }
    await this.refresh();
    return find(this.viewOf(caller));
  }

  /** Tenants with no agents of their own share a view. */
  private tenantOf({ tenant }: Caller): string {
    return this.listings.has(tenant) ? tenant : SHARED;
  }

  private viewOf(caller: Caller): TenantDirectory {
    const tenant = this.tenantOf(caller);
    let view = this.views.get(tenant);
    if (!view) {
      // Shared agents come last, so that a tenant's own never shadows one.
      view = new TenantDirectory([tenant, SHARED].flatMap((owner) => this.listings.get(owner) ?? []));
      this.views.set(tenant, view);
    }
    return view;
  }

  private adopt({ revision, agents }: RegistrySnapshot): void {
    const profiles = new Map<string, Profile>();
    const listings = new Map<string, Listing[]>();
    for (const { instances, ...agent } of agents) {
      const listed = instances.map(({ url, state, digest, profile: text, access }) => {
        const profile = profiles.get(digest) ?? this.profiles.get(digest) ?? (JSON.parse(text!) as Profile);
        profiles.set(digest, profile);
        const instance = { url, healthy: state === 'up', digest, profile };
        return access === null ? instance : { ...instance, access: JSON.parse(access) as ForeignAccess };
      });
      const siblings = listings.get(agent.tenant) ?? [];
      siblings.push(listingOf(agent, listed));
      listings.set(agent.tenant, siblings);
    }
    this.revision = revision;
    this.profiles = profiles;
    this.listings = listings;
    this.views.clear();
    this.skillsByAudience.clear();
  }
}

function describe({ agent, profile, skill: { id, ...skill } }: Offer): DirectorySkill {
  return {
    ...skill,
    agent: agent.name,
    skill: id,
    agentDescription: profile.description,
    enrolled: agent.app !== null,
  };
}
