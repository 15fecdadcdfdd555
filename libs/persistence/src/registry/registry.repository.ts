import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type AgentEntity, type InstanceEntity, SHARED } from './agent.entity.js';
import { type InstanceKey, type NewInstance, type RegisteredAgent, RegistryEdit } from './registry-edit.js';

const CHANNEL = 'rookery_registry';

const AGENT = `a.tenant, a.name, a.app, a.enabled, a.scopes, a.timeout_ms AS "timeoutMs", a.effects,
  a.fallback_for AS "fallbackFor", a.weights, a.examples`;
const INSTANCE = `i.tenant, i.agent, i.card_url AS "cardUrl", i.public_card_url AS "publicCardUrl", i.url,
  i.source, i.boot, i.profile, i.digest, i.access,
  i.state, i.problem, i.joined_at AS "joinedAt", i.seen_at AS "seenAt", i.checked_at AS "checkedAt"`;

export interface RegistrySnapshot {
  revision: string;
  agents: (AgentEntity & {
    /** The one that joined last comes first. A profile that the reader has is left out. */
    instances: (Pick<InstanceEntity, 'url' | 'state' | 'digest' | 'access'> & { profile: string | null })[];
  })[];
}

const DUE = `state <> 'left' AND checked_at <= now() - $1 * interval '1 ms'`;

/** Whatever changes where calls go passes through `edit`, which moves the revision. Heartbeats and checks do not. */
@Injectable()
export class RegistryRepository {
  constructor(private readonly database: Database) {}

  /** Edits take turns on the revision's row, which is all the coordination that orchestrators need. */
  async edit<Result>(work: (edit: RegistryEdit) => Promise<Result>): Promise<Result> {
    const result = await this.database.dataSource.transaction(async (manager) => {
      // A frozen orchestrator must not keep its turn.
      await manager.query(`
        SET LOCAL idle_in_transaction_session_timeout = '10s';
        UPDATE rookery.registry_revision SET revision = revision + 1`);
      return work(new RegistryEdit(manager));
    });
    await this.database.notify(CHANNEL);
    return result;
  }

  /** The instances of each enabled agent that the whole network shares. */
  health(): Promise<{ agent: string; up: number; down: number }[]> {
    return this.database.query(`
      SELECT a.name AS agent,
        count(*) FILTER (WHERE i.state = 'up')::integer AS up, count(*) FILTER (WHERE i.state <> 'up')::integer AS down
      FROM rookery.agents a LEFT JOIN rookery.agent_instances i ON (i.tenant, i.agent) = (a.tenant, a.name)
      WHERE a.enabled AND a.tenant = '' GROUP BY a.name`);
  }

  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void {
    return this.database.listen(CHANNEL, listener);
  }

  /** Gives nothing while the registry is still at the `known` revision. */
  async readSince(known: string | undefined, knownDigests: string[]): Promise<RegistrySnapshot | undefined> {
    const [current] = await this.database.query<{ revision: string }>('SELECT revision FROM rookery.registry_revision');
    if (!current || current.revision === known) return undefined;
    const agents = await this.database.query<RegistrySnapshot['agents'][number]>(
      `SELECT ${AGENT}, json_agg(json_build_object(
         'url', i.url, 'state', i.state, 'digest', i.digest, 'access', i.access,
         'profile', CASE WHEN i.digest <> ALL($1) THEN i.profile END) ORDER BY i.joined_at DESC) AS instances
       FROM rookery.agents a JOIN rookery.agent_instances i ON (i.tenant, i.agent) = (a.tenant, a.name)
       GROUP BY a.tenant, a.name ORDER BY a.name`,
      [knownDigests],
    );
    return { revision: current.revision, agents };
  }

  /** The shared agents and the tenant's own, by name. */
  async visibleTo(tenant: string, name?: string): Promise<RegisteredAgent[]> {
    const values = [[SHARED, tenant], name];
    const [agents, instances] = await Promise.all([
      this.database.query<AgentEntity>(
        `SELECT ${AGENT} FROM rookery.agents a WHERE tenant = ANY($1) AND ($2::text IS NULL OR name = $2)
         ORDER BY name COLLATE "C", tenant`,
        values,
      ),
      this.database.query<InstanceEntity>(
        `SELECT ${INSTANCE} FROM rookery.agent_instances i WHERE tenant = ANY($1) AND ($2::text IS NULL OR agent = $2)
         ORDER BY joined_at DESC`,
        values,
      ),
    ]);
    const byKey = new Map<string, RegisteredAgent>(
      agents.map((agent) => [`${agent.name}/${agent.tenant}`, Object.assign(agent, { instances: [] })]),
    );
    for (const instance of instances) byKey.get(`${instance.agent}/${instance.tenant}`)?.instances.push(instance);
    return [...byKey.values()].filter((agent) => agent.instances.length > 0);
  }

  /** Notes a heartbeat. False when the instance is not registered as given, and so has to join. */
  async renew(app: string, { agent, cardUrl, boot, digest, source }: NewInstance): Promise<boolean> {
    const renewed = await this.database.query(
      `UPDATE rookery.agent_instances i SET seen_at = now() FROM rookery.agents a
       WHERE (a.tenant, a.name, a.app) = ($1, $2, $3) AND i.state <> 'left'
         AND (i.tenant, i.agent, i.card_url, i.boot, i.digest, i.source) = ($1, $2, $4, $5, $6, $7)
       RETURNING 1`,
      [SHARED, agent, app, cardUrl, boot, digest, source],
    );
    return renewed.length > 0;
  }

  /** Instances that are due for a check, with the tenants taking turns. */
  dueChecks(intervalMs: number, limit: number): Promise<InstanceKey[]> {
    return this.database.query(
      `SELECT tenant, agent, card_url AS "cardUrl" FROM rookery.agent_instances WHERE ${DUE}
       ORDER BY row_number() OVER (PARTITION BY tenant ORDER BY checked_at), checked_at LIMIT $2`,
      [intervalMs, limit],
    );
  }

  /** Gives those of them that no other orchestrator has claimed meanwhile. */
  claimChecks(intervalMs: number, keys: InstanceKey[]): Promise<InstanceEntity[]> {
    return this.database.query(
      `UPDATE rookery.agent_instances i SET checked_at = now()
       WHERE (tenant, agent, card_url) IN (
         SELECT tenant, agent, card_url FROM rookery.agent_instances
         WHERE ${DUE} AND (tenant, agent, card_url) IN (SELECT * FROM unnest($2::text[], $3::text[], $4::text[]))
         FOR UPDATE SKIP LOCKED)
       RETURNING ${INSTANCE}`,
      [
        intervalMs,
        keys.map(({ tenant }) => tenant),
        keys.map(({ agent }) => agent),
        keys.map(({ cardUrl }) => cardUrl),
      ],
    );
  }

  /** Replicas that fail their checks and have stopped their heartbeats. Silence alone may be the orchestrator's fault. */
  expired(silenceMs: number): Promise<InstanceEntity[]> {
    return this.database.query(
      `SELECT ${INSTANCE} FROM rookery.agent_instances i
       WHERE source = 'heartbeat' AND state = 'down' AND seen_at <= now() - $1 * interval '1 ms'`,
      [silenceMs],
    );
  }

  /** The instances of enrolled apps' agents that have not left. */
  replicas(): Promise<InstanceEntity[]> {
    return this.database.query(
      `SELECT ${INSTANCE} FROM rookery.agent_instances i WHERE source <> 'api' AND state <> 'left'`,
    );
  }

  /** The agents that enrolled apps have registered. */
  hosted(): Promise<(AgentEntity & { app: string })[]> {
    return this.database.query(
      `SELECT ${AGENT} FROM rookery.agents a
       WHERE app IS NOT NULL AND (tenant, name) IN (SELECT tenant, agent FROM rookery.agent_instances)`,
    );
  }
}
