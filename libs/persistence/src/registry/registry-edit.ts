import type { EntityManager, FindOptionsWhere } from 'typeorm';
import { AgentEntity, InstanceEntity } from './agent.entity.js';

export type AgentKey = Pick<AgentEntity, 'tenant' | 'name'>;
export type InstanceKey = Pick<InstanceEntity, 'tenant' | 'agent' | 'cardUrl'>;
export type NewInstance = Omit<InstanceEntity, 'state' | 'problem' | 'joinedAt' | 'seenAt' | 'checkedAt'> &
  Partial<Pick<InstanceEntity, 'state' | 'problem'>>;
export type RegisteredAgent = AgentEntity & { instances: InstanceEntity[] };

type InstanceChanges = Partial<Pick<InstanceEntity, 'url' | 'profile' | 'digest' | 'access' | 'state' | 'problem'>>;

const NOW = () => 'now()';

/** The registry inside a transaction that no other edit overlaps, so that what it reads stays true. */
export class RegistryEdit {
  constructor(readonly manager: EntityManager) {}

  async find({ tenant, name }: AgentKey): Promise<RegisteredAgent | undefined> {
    const agent = await this.manager.findOneBy(AgentEntity, { tenant, name });
    if (!agent) return undefined;
    return Object.assign(agent, { instances: await this.manager.findBy(InstanceEntity, { tenant, agent: name }) });
  }

  async add(agent: AgentKey & Partial<AgentEntity>): Promise<void> {
    await this.manager.insert(AgentEntity, agent);
  }

  async update({ tenant, name }: AgentKey, changes: Partial<AgentEntity>): Promise<void> {
    await this.manager.update(AgentEntity, { tenant, name }, { name, ...changes });
  }

  async remove({ tenant, name }: AgentKey): Promise<void> {
    await this.manager.delete(AgentEntity, { tenant, name });
  }

  /** Replaces whatever was at its address, and the address that was kept while the agent had no instance. */
  async join(instance: NewInstance): Promise<void> {
    const { tenant, agent } = instance;
    await this.manager.delete(InstanceEntity, [keyOf(instance), { tenant, agent, state: 'left' }]);
    await this.manager.insert(InstanceEntity, { state: 'up', ...instance, joinedAt: NOW, seenAt: NOW, checkedAt: NOW });
  }

  /** Leaves alone a later process that has taken the address since `read` was read. */
  async leave(read: InstanceEntity): Promise<void> {
    const same = { ...keyOf(read), boot: read.boot, source: read.source };
    const instances = await this.manager.countBy(InstanceEntity, { tenant: read.tenant, agent: read.agent });
    if (instances > 1) await this.manager.delete(InstanceEntity, same);
    else await this.manager.update(InstanceEntity, same, { state: 'left', problem: null });
  }

  async removeInstance(instance: InstanceKey): Promise<void> {
    await this.manager.delete(InstanceEntity, keyOf(instance));
  }

  /** The agent is then unknown to callers, but what its administrator decided waits for its return. */
  async removeInstances({ tenant, name }: AgentKey): Promise<void> {
    await this.manager.delete(InstanceEntity, { tenant, agent: name });
  }

  /** Does nothing if the instance has changed, left or been registered anew since `read` was read. */
  async amend(read: InstanceEntity, changes: InstanceChanges): Promise<boolean> {
    const unchanged = { ...keyOf(read), boot: read.boot, digest: read.digest, state: read.state };
    return (await this.manager.update(InstanceEntity, unchanged, changes)).affected === 1;
  }
}

function keyOf({ tenant, agent, cardUrl }: InstanceKey): FindOptionsWhere<InstanceEntity> {
  return { tenant, agent, cardUrl };
}
