import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { TaskState } from '#protocol';

/** Whose a task is and where it stands. Its content is in its log: `task_events` and `artifacts`. */
@Entity('tasks')
export class TaskEntity {
  /** A UUIDv7, so the order of ids is the order of creation. */
  @PrimaryColumn('uuid') id!: string;
  @Column('text') agent!: string;
  @Column('text') skill!: string;
  @Column('text', { name: 'context_id' }) contextId!: string;
  @Column('text') state!: TaskState;
  /** Answered with a bare Message, and so never shown as a task. */
  @Column('boolean') hidden!: boolean;

  /** A digest of the three columns after it, to keep the indexes small. */
  @Column('uuid') owner!: string;
  @Column('text') tenant!: string;
  @Column('text') issuer!: string;
  @Column('text') subject!: string;
  /** The agent that delegated the task, or the empty string. */
  @Column('text') actor!: string;
  @Column('text', { name: 'trace_id' }) traceId!: string;
  /** The first task of the tree of calls and retries that this one belongs to. Null for that task itself. */
  @Column('uuid', { name: 'root_id', nullable: true }) rootId!: string | null;
  /** The versions of the agent that may run the task, as a semver range. Null for any. */
  @Column('text', { name: 'version_range', nullable: true }) versionRange!: string | null;
  /** A replica needs to read at least this log format to claim the task. One that failed to read it sets this. */
  @Column('smallint', { name: 'log_format' }) logFormat!: number;

  /** The newest entry of the log, and the log's size in characters. */
  @Column('integer') seq!: number;
  @Column('integer') size!: number;
  /** Rises with every turn and takeover. Only the holder of the newest value may write. */
  @Column('integer') fence!: number;
  /** Runs of this turn that were started and not handed over. */
  @Column('integer') attempts!: number;
  /** The replica that holds the lease. */
  @Column('text', { nullable: true }) worker!: string | null;
  /** When any replica may claim the task. Null while nothing needs doing. */
  @Column('timestamptz', { name: 'lease_until', nullable: true }) leaseUntil!: Date | null;
  /** Whether children are still at work, and must be canceled when the task ends. */
  @Column('boolean', { name: 'open_calls' }) openCalls!: boolean;

  /** Set for a suspect: the most suspects, itself included, that may be on probation in the replica that resumes it. */
  @Column('integer', { name: 'group_size', nullable: true, select: false }) groupSize!: number | null;
  /** How long a suspect must run, from `resumedAt`, to be cleared. */
  @Column('integer', { name: 'probation_ms', nullable: true, select: false }) probationMs!: number | null;
  @Column('timestamptz', { name: 'resumed_at', nullable: true, select: false }) resumedAt!: Date | null;
  /** The crashes in this turn for which it was the only suspect. */
  @Column('integer', { nullable: true, select: false }) crashes!: number | null;

  /** Set while the task is parked: when its first timer is due, or infinity. */
  @Column('timestamptz', { name: 'wake_at', nullable: true, select: false }) wakeAt!: Date | null;
  /** The parked parent that this task's next commit wakes. */
  @Column('uuid', { name: 'awaited_by', nullable: true }) awaitedBy!: string | null;
  /** `pending` from the first step that has an undo. The undos run if the task ends with this set. */
  @Column('text', { nullable: true }) undo!: 'pending' | 'done' | 'failed' | null;

  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  /** The timestamp of its status. */
  @Column('timestamptz', { name: 'updated_at' }) updatedAt!: Date;
}
