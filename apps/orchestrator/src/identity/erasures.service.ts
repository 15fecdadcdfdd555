import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictException, Injectable } from '@nestjs/common';
import type { Erasure } from '#api';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { FileSweep } from '#files';
import {
  Database,
  type ErasedUser,
  ErasureRepository,
  ScheduleRepository,
  TombstoneRepository,
  UsageRepository,
} from '#persistence';
import { A2aError } from '#protocol';
import { TaskService } from '#runtime';
import type { ErasureRequest } from './erasures.schemas.js';
import { tenantFor } from './tenancy.js';

const BATCH = 500;
const ROUNDS = 10;
const ROUND_MS = 500;

@Injectable()
export class ErasuresService {
  constructor(
    private readonly erasures: ErasureRepository,
    private readonly tombstones: TombstoneRepository,
    private readonly schedules: ScheduleRepository,
    private readonly usage: UsageRepository,
    private readonly tasks: TaskService,
    private readonly files: FileSweep,
    private readonly audit: AuditLog,
    private readonly database: Database,
  ) {}

  async erase(caller: Caller, { subject, ...request }: ErasureRequest): Promise<Erasure> {
    const tenant = tenantFor(caller, request.tenant) ?? caller.tenant;
    const issuers = request.issuer ? [request.issuer] : await this.erasures.issuersOf(tenant, subject);
    if (issuers.length > 1)
      throw new ConflictException(`Name the issuer: ${issuers.join(' and ')} each have that user`);
    const [issuer] = issuers;
    const user = issuer === undefined ? undefined : { tenant, issuer, subject };
    // Schedules go first, or one could start another task.
    const schedules = user ? await this.schedules.deleteOf(user) : 0;
    // Tasks go first, or one that still runs could write another row.
    const tasks = user ? await this.eraseTasks(caller, user) : { erased: 0, remaining: 0 };
    if (user && tasks.remaining === 0) await this.files.erase(user);
    const erasure = await this.database.dataSource.transaction(async (transaction) => {
      const deleted = user ? await this.erasures.deleteAgentRows(user, transaction) : 0;
      if (user) await this.usage.forgetUser(user, transaction);
      const rows = schedules + deleted + (await this.erasures.forgetAuthor(tenant, subject, transaction));
      // Also when nothing was found: the row shows that the request was carried out.
      const detail = { issuer, subject, rows, remaining: tasks.remaining };
      await this.audit.record({ action: 'user.erased', caller, tenant, detail }, transaction);
      return { ...tasks, rows };
    });
    if (erasure.remaining === 0) return erasure;
    throw new ConflictException(
      `${subject} is not erased yet: ${erasure.remaining} task(s) are still ending. Check that their agents run, and erase again`,
    );
  }

  /** Unfinished tasks are canceled first, and given a moment to tell their children and subscribers. */
  private async eraseTasks(caller: Caller, user: ErasedUser): Promise<Omit<Erasure, 'rows'>> {
    await this.tombstones.removeExpired();
    await this.tombstones.enforceOn(await this.erasures.agentTables());
    const result = { erased: 0, remaining: 0 };
    for (let round = 0; round < ROUNDS; round++) {
      if ((await this.cancelUnfinished(user)) > 0 || round > 0) await sleep(ROUND_MS);
      result.erased += await this.deleteFinished(caller, user);
      result.remaining = await this.erasures.count(user);
      if (result.remaining === 0) break;
    }
    return result;
  }

  private async cancelUnfinished(user: ErasedUser): Promise<number> {
    const unfinished = await this.erasures.unfinished(user);
    const caller = { ...user, scopes: ['a2a'], actors: [] };
    for (const { id, agent } of unfinished) {
      await this.tasks.cancel({ agent, caller, binding: 'erasure', header: () => undefined }, { id }).catch((error) => {
        // It ended by itself meanwhile, or is a bare message's record, which ends in a moment.
        if (!(error instanceof A2aError) || error.kind === 'Unavailable') throw error;
      });
    }
    return unfinished.length;
  }

  private async deleteFinished(caller: Caller, user: ErasedUser): Promise<number> {
    let total = 0;
    let ids: string[] = [];
    do {
      ids = await this.database.dataSource.transaction(async (transaction) => {
        const deleted = await this.erasures.deleteFinished(user, ids.at(-1), BATCH, transaction);
        if (deleted.length === 0) return deleted;
        // A step of these tasks may still be running somewhere.
        await this.tombstones.place(user, transaction);
        const { tenant, ...who } = user;
        const event = { action: 'user.erased', caller, tenant, detail: { ...who, tasks: deleted.length } };
        await this.audit.record(event, transaction);
        return deleted;
      });
      total += ids.length;
    } while (ids.length === BATCH);
    return total;
  }
}
