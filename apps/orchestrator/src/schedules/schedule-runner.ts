import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Output, partsOf } from '#agent';
import { TrustStore } from '#auth';
import { Settings } from '#config';
import { type DueSchedule, type FiringRow, PeriodicJob, ScheduleRepository } from '#persistence';
import { A2aError, type Message } from '#protocol';
import { type RequestContext, TaskService } from '#runtime';
import { ORCHESTRATOR } from '../names.js';
import { definitionOf, type StoredDefinition } from './schedules.service.js';
import { Timetable } from './timetable.js';

const POLL_MS = 500;
const BATCH = 100;
/** A time counts as missed once it is this old. */
const GRACE_MS = 30_000;
/** How often a time that queues behind the last run looks whether that has ended. */
const QUEUE_POLL_MS = 1000;

/**
 * Starts the runs of schedules. Any replica may: a claim keeps the others off, and if it lapses, the run's `messageId`
 * is the same for whoever starts it.
 */
@Injectable()
export class ScheduleRunner implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly job = new PeriodicJob('Starting scheduled runs', POLL_MS, () => this.fireDue());

  constructor(
    private readonly schedules: ScheduleRepository,
    private readonly tasks: TaskService,
    private readonly trust: TrustStore,
    private readonly settings: Settings,
  ) {}

  onApplicationBootstrap(): void {
    this.job.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.job.stop();
  }

  private async fireDue(): Promise<void> {
    const due = await this.schedules.claim(BATCH, this.settings.LEASE);
    // One that fails here keeps its time, and is claimed again when the claim lapses.
    const failed = (await Promise.allSettled(due.map((schedule) => this.fire(schedule)))).find(
      ({ status }) => status === 'rejected',
    );
    if (due.length > 0) this.job.wake();
    if (failed?.status === 'rejected') throw failed.reason;
  }

  private async fire(schedule: DueSchedule): Promise<void> {
    const { nextAt: time, now, unfinishedRun } = schedule;
    const definition = definitionOf(schedule);
    const timetable = new Timetable(definition.cron, definition.timeZone);
    const advance = (firing: FiringRow, next = timetable.after(time) ?? null) =>
      this.schedules.advance(schedule, firing, next);

    if (this.trust.hasRevoked(schedule)) {
      return advance({ outcome: 'refused', reason: 'Its owner is revoked, so it has stopped' }, null);
    }
    const resumesAt = timeAfterMissed(definition.missed, timetable, time, now);
    if (resumesAt !== time)
      return advance(
        { outcome: 'missed', reason: `No run was started before ${resumesAt?.toISOString()}` },
        resumesAt ?? null,
      );
    if (unfinishedRun && definition.overlap === 'skip') return advance({ outcome: 'overlapped' });
    if (unfinishedRun && definition.overlap === 'queue') return this.schedules.postpone(schedule, QUEUE_POLL_MS);
    return advance(await this.start(schedule, definition));
  }

  private async start(
    { name, tenant, issuer, subject, scopes, nextAt, unfinishedRun }: DueSchedule,
    { skill, input, overlap }: StoredDefinition,
  ): Promise<FiringRow> {
    const caller = { tenant, issuer, subject, scopes, actors: [] };
    const context: RequestContext = { agent: ORCHESTRATOR, caller, binding: 'schedule', header: () => undefined };
    if (unfinishedRun && overlap === 'cancel') await this.tasks.cancel(context, { id: unfinishedRun }).catch(refusalIn);
    const messageId = `schedule:${name}:${nextAt.toISOString()}`;
    const message: Message = {
      messageId,
      role: 'ROLE_USER',
      parts: partsOf((input ?? {}) as Output),
      metadata: { skill },
    };
    return this.tasks.submit(context, { message, configuration: { returnImmediately: true } }).then(
      ({ row }) => ({ outcome: 'started', taskId: row.id }),
      (error: unknown) => ({ outcome: 'refused', reason: refusalIn(error) }),
    );
  }
}

/** The time with which a schedule goes on. It is `time` itself unless that was missed, and the policy passes it over. */
function timeAfterMissed(
  policy: StoredDefinition['missed'],
  timetable: Timetable,
  time: Date,
  now: Date,
): Date | undefined {
  if (policy === 'all' || now.getTime() - time.getTime() <= GRACE_MS) return time;
  return policy === 'latest' ? timetable.lastUntil(time, now) : timetable.after(now);
}

/** The reason for a refusal that asking again would not change. Any other error is thrown on. */
function refusalIn(error: unknown): string {
  if (error instanceof A2aError && error.kind !== 'Unavailable') return error.message;
  throw error;
}
