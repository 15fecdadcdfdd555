import {
  BadRequestException,
  ConflictException,
  ForbiddenException,
  Injectable,
  NotFoundException,
} from '@nestjs/common';
import type { Agent } from '#api';
import { ORCHESTRATOR } from '../names.js';
import { AuditLog } from '#audit';
import { type Caller, hasScope, SecretBox } from '#auth';
import type { Credentials } from '#client';
import { type AgentKey, type RegisteredAgent, type RegistryEdit, RegistryRepository, SHARED } from '#persistence';
import { Directory, type Profile } from '#registry';
import { describeAgent, noSuchAgent } from './agent-search.js';
import type { AgentChanges, NewAgent, NewAgentInstance } from './agents.schemas.js';
import { accessOf, CardReader, type Instructions, type Reading } from './cards/card-reader.js';
import { UnusableCard } from './cards/card.js';
import { foreignInstance } from './instance.js';

type Connection = Pick<AgentChanges, 'url' | 'endpoint' | 'binding' | 'streaming' | 'credentials' | 'cardKey'>;

/** What administrators do to the registry. An operator's agents are shared, and an admin's are that tenant's alone. */
@Injectable()
export class AgentsService {
  constructor(
    private readonly registry: RegistryRepository,
    private readonly cards: CardReader,
    private readonly directory: Directory,
    private readonly audit: AuditLog,
    private readonly secrets: SecretBox,
  ) {}

  async register(caller: Caller, request: NewAgent): Promise<Agent> {
    const { url, endpoint, binding, streaming, cardKey, credentials, name, timeout: timeoutMs, ...policy } = request;
    const tenant = hasScope(caller, 'operator') ? SHARED : caller.tenant;
    const reading = await this.read(tenant, url, { endpoint, binding, streaming, cardKey }, credentials);
    const key = { tenant, name: name ?? nameFrom(reading.profile.name) };
    const detail = { ...policy, timeoutMs, ...summary(reading) };
    const agent = await this.commit(caller, key, 'agent.registered', detail, async (edit) => {
      if (await visible(edit, key)) {
        throw new ConflictException(`An agent named ${key.name} is already registered. Give this one another \`name\``);
      }
      await checkOriginal(edit, key, policy.fallbackFor);
      // A revoked app may have left its settings under the name.
      await edit.remove(key);
      await edit.add({ ...key, ...policy, timeoutMs });
      await edit.join(foreignInstance(key, reading));
    });
    return describeAgent(agent!, caller);
  }

  async update(caller: Caller, name: string, changes: AgentChanges): Promise<Agent> {
    const { url, endpoint, binding, streaming, cardKey, credentials, timeout: timeoutMs, ...policy } = changes;
    const known = await this.administered(caller, name);
    if (name === ORCHESTRATOR && policy.enabled === false)
      throw new ConflictException('The orchestrator cannot be disabled, since every request passes through it');
    const connection = { url, endpoint, binding, streaming, cardKey, credentials };
    const reconnects = Object.values(connection).some((value) => value !== undefined);
    const reading = reconnects ? await this.reconnect(known, connection) : undefined;
    checkSkills(known, Object.keys(policy.examples ?? {}), reading);
    // Examples may be users' own words, and the audit log cannot be erased.
    const detail = {
      ...policy,
      examples: undefined,
      timeoutMs,
      ...(reading && summary(reading)),
      changed: Object.keys(changes),
    };
    const agent = await this.commit(caller, known, 'agent.updated', detail, async (edit) => {
      await stillRegistered(edit, known);
      await checkOriginal(edit, known, policy.fallbackFor);
      await edit.update(known, { ...policy, timeoutMs });
      if (!reading) return;
      await edit.removeInstances(known);
      await edit.join(foreignInstance(known, reading));
    });
    return describeAgent(agent!, caller);
  }

  async remove(caller: Caller, name: string): Promise<void> {
    const agent = await this.administered(caller, name);
    if (agent.app !== null && agent.instances.some(({ state }) => state === 'up')) {
      throw new ConflictException(
        `The app ${agent.app} would register ${name} again. Stop it first, or disable ${name}`,
      );
    }
    await this.commit(caller, agent, 'agent.deleted', {}, (edit) => edit.remove(agent));
  }

  async addInstance(caller: Caller, name: string, request: NewAgentInstance): Promise<Agent> {
    const { url, credentials, ...instructions } = request;
    const known = foreignOnly(await this.administered(caller, name));
    const reading = await this.read(known.tenant, url, instructions, credentials);
    const agent = await this.commit(caller, known, 'instance.added', summary(reading), async (edit) => {
      await stillRegistered(edit, known);
      await edit.join(foreignInstance(known, reading));
    });
    return describeAgent(agent!, caller);
  }

  async removeInstance(caller: Caller, name: string, cardUrl: string): Promise<void> {
    const known = foreignOnly(await this.administered(caller, name));
    await this.commit(caller, known, 'instance.removed', { cardUrl: withoutQuery(cardUrl) }, async (edit) => {
      const { instances } = await stillRegistered(edit, known);
      const instance = instances.find((each) => each.cardUrl === cardUrl);
      if (!instance) throw new NotFoundException(`${name} has no instance with that cardUrl`);
      if (instances.length === 1) throw new ConflictException(`That is the last instance of ${name}. Delete the agent`);
      await edit.removeInstance(instance);
    });
  }

  private async administered(caller: Caller, name: string): Promise<RegisteredAgent> {
    const agents = await this.registry.visibleTo(caller.tenant, name);
    const agent = agents.find(({ tenant }) => hasScope(caller, tenant === SHARED ? 'operator' : 'admin'));
    if (agent) return agent;
    if (agents.length === 0) throw noSuchAgent(name);
    const reason = `Missing scope: ${agents[0]!.tenant === SHARED ? 'operator' : 'admin'}`;
    this.audit.refused({ caller, agent: name, reason });
    throw new ForbiddenException(reason);
  }

  private reconnect(agent: RegisteredAgent, changes: Connection): Promise<Reading> {
    const [instance, another] = foreignOnly(agent).instances;
    if (!instance || another) {
      throw new ConflictException(
        `${agent.name} has several instances. Post the one to change to its /instances again`,
      );
    }
    const { instructions, credentials } = accessOf(instance);
    const merged = {
      endpoint: patched(instructions.endpoint, changes.endpoint),
      binding: patched(instructions.binding, changes.binding),
      streaming: patched(instructions.streaming, changes.streaming),
      cardKey: patched(instructions.cardKey, changes.cardKey),
    };
    const url = changes.url ?? instance.cardUrl;
    return this.read(agent.tenant, url, merged, patched<Credentials | string>(credentials, changes.credentials));
  }

  private async read(tenant: string, url: string, instructions: Instructions, credentials?: Credentials | string) {
    if (credentials && !this.secrets.available) {
      throw new BadRequestException('credentials: storing them needs AUTH_DATA_KEY, which is not set');
    }
    try {
      return await this.cards.discover(tenant, url, instructions, credentials);
    } catch (error) {
      throw error instanceof UnusableCard ? new BadRequestException(error.message) : error;
    }
  }

  /** Makes a change together with its audit row. When it returns, this replica routes accordingly. */
  private async commit(
    caller: Caller,
    key: AgentKey,
    action: string,
    detail: Record<string, unknown>,
    change: (edit: RegistryEdit) => Promise<void>,
  ): Promise<RegisteredAgent | undefined> {
    const agent = await this.registry.edit(async (edit) => {
      await change(edit);
      const shared = key.tenant === SHARED;
      await this.audit.record({ action, caller, agent: key.name, detail: { ...detail, shared } }, edit.manager);
      return edit.find(key);
    });
    await this.directory.refresh();
    return agent;
  }
}

/** The agent that the key's tenant knows by that name. */
async function visible(edit: RegistryEdit, { tenant, name }: AgentKey): Promise<RegisteredAgent | undefined> {
  const agents = [await edit.find({ tenant: SHARED, name }), await edit.find({ tenant, name })];
  return agents.find((agent) => agent?.instances.length);
}

async function stillRegistered(edit: RegistryEdit, known: RegisteredAgent): Promise<RegisteredAgent> {
  const agent = await edit.find(known);
  if (!agent?.instances.length || agent.app !== known.app) throw noSuchAgent(known.name);
  return agent;
}

/** A misspelt name would otherwise go unnoticed until the outage. */
async function checkOriginal(edit: RegistryEdit, { tenant, name }: AgentKey, original?: string | null): Promise<void> {
  if (original === name) throw new BadRequestException('fallbackFor: an agent cannot stand in for itself');
  if (original && !(await visible(edit, { tenant, name: original }))) {
    throw new BadRequestException(`fallbackFor: no agent named ${original} is registered`);
  }
}

/** Examples for a misspelt skill would change nothing, unnoticed. */
function checkSkills({ name, instances }: RegisteredAgent, ids: string[], reading?: Reading): void {
  if (ids.length === 0) return;
  const profiles = reading ? [reading.profile] : instances.map(({ profile }) => JSON.parse(profile) as Profile);
  const offered = new Set(profiles.flatMap(({ skills }) => skills.map(({ id }) => id)));
  const unknown = ids.find((id) => !offered.has(id));
  if (unknown !== undefined) throw new BadRequestException(`examples: ${name} has no skill "${unknown}"`);
}

function foreignOnly(agent: RegisteredAgent): RegisteredAgent {
  if (agent.app === null) return agent;
  throw new ConflictException(`The app ${agent.app} registers the addresses of ${agent.name} itself`);
}

function patched<Value>(current: Value | undefined, change: Value | null | undefined): Value | undefined {
  return change === null ? undefined : (change ?? current);
}

function nameFrom(title: string): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  if (!words) throw new BadRequestException(`name: required, because the card's name has no Latin letters or digits`);
  return words.join('-').slice(0, 63).replace(/-$/, '');
}

function summary({ cardUrl, url, access }: Reading): Record<string, unknown> {
  return { cardUrl: withoutQuery(cardUrl), url: withoutQuery(url), hasCredentials: access.credentials !== undefined };
}

/** A query may hold a secret, and the audit log cannot be erased. */
function withoutQuery(url: string): string {
  return url.replace(/[?#].*/, '');
}
