import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { TaskFailure } from '#agent';
import type { Page, Schedule, ScheduleDefinition } from '#api';
import { AuditLog } from '#audit';
import { type Caller, hasScope } from '#auth';
import { Settings } from '#config';
import { Database, ScheduleRepository, type ScheduleRow } from '#persistence';
import { Directory } from '#registry';
import { pageOf } from '../api/page.js';
import { InvalidRequest } from '../api/problem.js';
import { DEFAULT_SKILL } from '../names.js';
import { WorkflowCatalog } from '../workflows/workflow-catalog.js';
import type { SchedulesQuery } from './schedules.schemas.js';
import { Timetable } from './timetable.js';

export type StoredDefinition = ScheduleDefinition & { timeZone: string };

const MOST_INPUT_BYTES = 64 * 1024;

/** A schedule is its saver's, and the tenant's admins may see, pause, replace and delete it. */
@Injectable()
export class SchedulesService {
  constructor(
    private readonly schedules: ScheduleRepository,
    private readonly directory: Directory,
    private readonly workflows: WorkflowCatalog,
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  async list(caller: Caller, { cursor, limit }: SchedulesQuery): Promise<Page<Schedule>> {
    const subject = hasScope(caller, 'admin') ? undefined : caller.subject;
    const rows = await this.schedules.list(caller.tenant, { subject, after: cursor }, limit + 1);
    return pageOf(rows.filter((row) => mayManage(caller, row)).map(describe), limit, ({ name }) => name);
  }

  async get(caller: Caller, name: string): Promise<Schedule> {
    const row = await this.managed(caller, name);
    const history = (await this.schedules.history(row.id)).map(({ scheduledAt, outcome, taskId, state, reason }) => {
      return {
        scheduledAt: scheduledAt.toISOString(),
        outcome,
        taskId: taskId ?? undefined,
        state: state ?? undefined,
        reason: reason ?? undefined,
      };
    });
    return { ...describe(row), history };
  }

  async save(caller: Caller, name: string, given: ScheduleDefinition): Promise<Schedule> {
    const definition = { ...given, timeZone: given.timeZone ?? this.settings.TIME_ZONE };
    await this.check(caller, definition);
    const { tenant, issuer, subject, scopes } = caller;
    return this.database.dataSource.transaction(async (transaction) => {
      const earlier = await this.schedules.find(tenant, name, transaction);
      if (earlier && !mayManage(caller, earlier))
        throw new ConflictException(`Someone else has a schedule named ${name}`);
      const { MAX_SCHEDULES } = this.settings;
      if (
        earlier?.subject !== subject &&
        (await this.schedules.countOf(tenant, subject, transaction)) >= MAX_SCHEDULES
      ) {
        throw new ConflictException(`A user may have ${MAX_SCHEDULES} schedules (MAX_SCHEDULES)`);
      }
      return this.store(caller, { tenant, name, issuer, subject, scopes }, definition, earlier, transaction);
    });
  }

  /** Unlike saving, it leaves the schedule with its owner. */
  pause(caller: Caller, name: string, paused: boolean): Promise<Schedule> {
    return this.database.dataSource.transaction(async (transaction) => {
      const row = await this.managed(caller, name, transaction);
      return this.store(caller, row, { ...definitionOf(row), paused }, row, transaction);
    });
  }

  delete(caller: Caller, name: string): Promise<void> {
    return this.database.dataSource.transaction(async (transaction) => {
      await this.schedules.delete((await this.managed(caller, name, transaction)).id, transaction);
      await this.audit.record({ action: 'schedule.deleted', caller, detail: { name } }, transaction);
    });
  }

  private async store(
    caller: Caller,
    identity: Pick<ScheduleRow, 'tenant' | 'name' | 'issuer' | 'subject' | 'scopes'>,
    definition: StoredDefinition,
    earlier: ScheduleRow | undefined,
    transaction: EntityManager,
  ): Promise<Schedule> {
    const { cron, timeZone, skill, paused } = definition;
    const before = earlier && definitionOf(earlier);
    const updatedAt = new Date();
    // Saving the same times again does not drop one that is just due.
    const kept = before?.cron === cron && before.timeZone === timeZone ? earlier?.nextAt : undefined;
    const nextAt = paused ? null : (kept ?? new Timetable(cron, timeZone).after(updatedAt) ?? null);
    const row = { ...identity, definition: JSON.stringify(definition), nextAt, updatedAt };
    await this.schedules.save(row, transaction);
    await this.audit.record(
      { action: 'schedule.saved', caller, detail: { name: row.name, cron, timeZone, skill, paused } },
      transaction,
    );
    return describe(row);
  }

  private async managed(caller: Caller, name: string, transaction?: EntityManager): Promise<ScheduleRow> {
    const row = await this.schedules.find(caller.tenant, name, transaction);
    if (row && mayManage(caller, row)) return row;
    throw new NotFoundException(`There is no schedule ${name}`);
  }

  private async check(caller: Caller, { cron, timeZone, skill, input }: StoredDefinition): Promise<void> {
    const refuse = (path: string, message: string) => new InvalidRequest([{ path, message }]);
    const reading = <Value>(path: string, read: () => Value): Value => {
      try {
        return read();
      } catch (error) {
        throw refuse(path, (error as Error).message);
      }
    };
    reading('timeZone', () => new Intl.DateTimeFormat('en', { timeZone }));
    if (!reading('cron', () => new Timetable(cron, timeZone).after(new Date())))
      throw refuse('cron', 'names a date that never comes');
    if (JSON.stringify(input ?? null).length > MOST_INPUT_BYTES)
      throw refuse('input', `is larger than ${MOST_INPUT_BYTES} bytes`);
    if (skill === DEFAULT_SKILL || (await this.workflows.of(caller.tenant)).has(skill)) return;
    await this.directory.resolve(skill, caller).catch((error: unknown) => {
      throw error instanceof TaskFailure ? refuse('skill', error.message) : error;
    });
  }
}

export const definitionOf = ({ definition }: Pick<ScheduleRow, 'definition'>) =>
  JSON.parse(definition) as StoredDefinition;

function mayManage(caller: Caller, { issuer, subject }: ScheduleRow): boolean {
  return hasScope(caller, 'admin') || (caller.issuer === issuer && caller.subject === subject);
}

function describe(row: Omit<ScheduleRow, 'id'>): Schedule {
  const { name, subject, nextAt, updatedAt } = row;
  return {
    name,
    ...definitionOf(row),
    owner: subject,
    nextAt: nextAt?.toISOString(),
    updatedAt: updatedAt.toISOString(),
  };
}
