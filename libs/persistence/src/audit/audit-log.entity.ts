import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('audit_logs')
export class AuditLogEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' }) id!: string;
  @Column('timestamptz', { default: () => 'now()' }) at!: Date;
  @Column('text') action!: string;
  /** The user on whose behalf it happened. */
  @Column('text') tenant!: string;
  @Column('text') issuer!: string;
  @Column('text') subject!: string;
  /** The agents that the request came through, nearest first, separated by spaces. */
  @Column('text') actors!: string;
  @Column('text', { nullable: true }) agent!: string | null;
  @Column('uuid', { name: 'task_id', nullable: true }) taskId!: string | null;
  @Column('text', { name: 'trace_id', nullable: true }) traceId!: string | null;
  /** JSON, as text because `jsonb` refuses U+0000. */
  @Column('text', { nullable: true }) detail!: string | null;
}
