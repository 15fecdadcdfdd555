import { Column, Entity, PrimaryColumn } from 'typeorm';

/** In place of a tenant, for an agent that every tenant may use. */
export const SHARED = '';

/** An agent's name, and what its administrator decided about it. */
@Entity('agents')
export class AgentEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') name!: string;
  /** The enrolled app that hosts it. A foreign agent has none. */
  @Column('text', { nullable: true }) app!: string | null;
  @Column('boolean', { default: true }) enabled!: boolean;
  @Column('text', { array: true, default: [] }) scopes!: string[];
  @Column('integer', { name: 'timeout_ms', nullable: true }) timeoutMs!: number | null;
  @Column('text', { nullable: true }) effects!: 'none' | 'keyed' | 'unknown' | null;
  @Column('text', { name: 'fallback_for', nullable: true }) fallbackFor!: string | null;
  /** Each version's share of the calls. */
  @Column('jsonb', { nullable: true }) weights!: Record<string, number> | null;
  /** Requests to route by, besides those on the card, for each skill's id. */
  @Column('jsonb', { nullable: true }) examples!: Record<string, string[]> | null;
}

/** One address of an agent, with the card that is served there. */
@Entity('agent_instances')
export class InstanceEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') agent!: string;
  @PrimaryColumn('text', { name: 'card_url' }) cardUrl!: string;
  /** Where outside callers find the card. */
  @Column('text', { name: 'public_card_url' }) publicCardUrl!: string;
  /** The agent's endpoint. */
  @Column('text') url!: string;
  @Column('text') source!: 'heartbeat' | 'consul' | 'api';
  /** Tells one process, or one registration, from the next at the same address. */
  @Column('text') boot!: string;
  /** JSON kept as text, because a card may hold U+0000, which `jsonb` refuses. */
  @Column('text') profile!: string;
  @Column('text') digest!: string;
  /** For a foreign agent, as JSON: how it was registered, and how to speak to it. */
  @Column('text', { nullable: true }) access!: string | null;
  /** `left` is kept only for an agent's last instance, so that the agent stays known while it restarts. */
  @Column('text') state!: 'up' | 'down' | 'left';
  @Column('text', { nullable: true }) problem!: string | null;
  @Column('timestamptz', { name: 'joined_at', default: () => 'now()' }) joinedAt!: Date;
  @Column('timestamptz', { name: 'seen_at', default: () => 'now()' }) seenAt!: Date;
  @Column('timestamptz', { name: 'checked_at', default: () => 'now()' }) checkedAt!: Date;
}
