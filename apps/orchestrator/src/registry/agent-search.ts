import { Injectable, NotFoundException } from '@nestjs/common';
import type { Agent, Page } from '#api';
import { type Caller, hasScope } from '#auth';
import { type InstanceEntity, type RegisteredAgent, RegistryRepository, SHARED } from '#persistence';
import { byPreference, type Profile, underPolicy } from '#registry';
import { pageOf } from '../api/page.js';
import type { AgentQuery } from './agents.schemas.js';
import { accessOf } from './cards/card-reader.js';

/** The registry as the API shows it to one caller. */
@Injectable()
export class AgentSearch {
  constructor(private readonly registry: RegistryRepository) {}

  async list(caller: Caller, query: AgentQuery): Promise<Page<Agent>> {
    const { cursor = '', limit } = query;
    const agents = await this.registry.visibleTo(caller.tenant);
    const found = agents
      // Of two with one name, the shared one comes first and is the one in use.
      .filter(({ name }, index) => name > cursor && name !== agents[index - 1]?.name)
      .map((agent) => describeAgent(agent, caller))
      .filter((agent) => matches(agent, query));
    return pageOf(found, limit, ({ name }) => name);
  }

  async get(caller: Caller, name: string): Promise<Agent> {
    const [agent] = await this.registry.visibleTo(caller.tenant, name);
    if (!agent) throw noSuchAgent(name);
    return describeAgent(agent, caller);
  }
}

export function noSuchAgent(name: string): NotFoundException {
  return new NotFoundException(`No agent named ${name} is registered`);
}

export function describeAgent(agent: RegisteredAgent, caller: Caller): Agent {
  const administers = hasScope(caller, 'operator') || hasScope(caller, 'admin');
  const ranked = agent.instances
    .map((row) => ({ row, profile: JSON.parse(row.profile) as Profile, up: row.state === 'up' }))
    .sort((a, b) => Number(b.up) - Number(a.up) || byPreference(a.profile.version, b.profile.version));
  const { row, profile, up } = ranked[0]!;
  // The preferred version's description of a skill comes last, and so wins.
  const skills = new Map(
    [...ranked, ...ranked.toReversed()].flatMap((each) => each.profile.skills.map((s) => [s.id, s])),
  );
  return {
    name: agent.name,
    description: profile.description,
    version: profile.version,
    cardUrl: row.publicCardUrl,
    health: ranked.every((each) => each.up) ? 'healthy' : up ? 'degraded' : 'down',
    enabled: agent.enabled,
    app: agent.app,
    tenant: agent.tenant === SHARED ? null : agent.tenant,
    scopes: agent.scopes,
    timeout: agent.timeoutMs,
    effects: agent.effects,
    fallbackFor: agent.fallbackFor,
    weights: agent.weights,
    examples: administers ? agent.examples : null,
    skills: [...skills.values()]
      .map((skill) => underPolicy(skill, agent))
      .filter(({ scopes }) => administers || scopes.every((scope) => hasScope(caller, scope))),
    instances: ranked
      .filter((each) => each.row.state !== 'left')
      .map((each) => describeInstance(each.row, each.profile, administers)),
  };
}

function describeInstance(row: InstanceEntity, { version }: Profile, administers: boolean) {
  const access = row.access === null ? undefined : accessOf(row);
  return {
    url: row.url,
    cardUrl: row.cardUrl,
    version,
    health: row.state === 'up' ? 'healthy' : 'down',
    problem: administers ? row.problem : null,
    source: row.source,
    binding: access?.binding ?? 'JSONRPC',
    protocol: access?.dialect === 'python-a2a' ? access.dialect : (access?.protocol ?? '1.0'),
    streaming: access?.dialect !== 'python-a2a' && (access?.streaming ?? true),
    hasCredentials: access?.credentials !== undefined,
    joinedAt: row.joinedAt.toISOString(),
    checkedAt: row.checkedAt.toISOString(),
  } satisfies Agent['instances'][number];
}

function matches({ name, description, skills }: Agent, { skill, tag, q }: AgentQuery): boolean {
  if (skill && !skills.some(({ id }) => [id, `${name}/${id}`].includes(skill.trim()))) return false;
  if (tag && !skills.some(({ tags }) => tags.map(fold).includes(fold(tag)))) return false;
  if (!q) return true;
  const texts = skills.flatMap((each) => [each.id, each.name, each.description, ...each.tags, ...each.examples]);
  const text = fold([name, description, ...texts].join('\n'));
  return fold(q)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().trim();
}
