import { Injectable } from '@nestjs/common';
import { type EntityManager, In, LessThan } from 'typeorm';
import { Database } from '../database/database.js';
import { WorkflowEntity } from './workflow.entity.js';

const CHANNEL = 'rookery_workflows';

@Injectable()
export class WorkflowRepository {
  constructor(private readonly database: Database) {}

  /** The current version of each of a tenant's workflows, without the definitions. */
  heads(tenant: string): Promise<Pick<WorkflowEntity, 'name' | 'version' | 'savedBy'>[]> {
    // Every start of a workflow asks, and building the query would take longer than running it.
    const sql = 'SELECT name, version, saved_by AS "savedBy" FROM rookery.workflows WHERE tenant = $1 AND current';
    return this.database.query(sql, [tenant]);
  }

  current(tenant: string, names: string[]): Promise<WorkflowEntity[]> {
    return this.rows.findBy({ tenant, name: In(names), current: true });
  }

  find(tenant: string, name: string, version: number): Promise<WorkflowEntity | null> {
    return this.rows.findOneBy({ tenant, name, version });
  }

  /** Newest first, without the definitions. */
  versions(
    tenant: string,
    name: string,
    limit: number,
    before?: number,
  ): Promise<Omit<WorkflowEntity, 'definition'>[]> {
    return this.rows.find({
      select: { tenant: true, name: true, version: true, current: true, savedBy: true, savedAt: true },
      where: { tenant, name, ...(before !== undefined && { version: LessThan(before) }) },
      order: { version: 'DESC' },
      take: limit,
    });
  }

  /** Runs `work` in a transaction. A tenant's edits take turns, so that versions and counts are exact. */
  async edit<Result>(tenant: string, name: string, work: (edit: WorkflowEdit) => Promise<Result>): Promise<Result> {
    const result = await this.database.dataSource.transaction(async (transaction) => {
      await transaction.query(`SET LOCAL idle_in_transaction_session_timeout = '10s'`);
      await transaction.query('SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))', [CHANNEL, tenant]);
      return work(new WorkflowEdit(transaction, { tenant, name }));
    });
    await this.database.notify(CHANNEL, tenant);
    return result;
  }

  /** Hints at an edit on any replica. Returns the function that stops listening. */
  onEdit(listener: (tenant: string) => void): () => void {
    return this.database.listen(CHANNEL, listener);
  }

  private get rows() {
    return this.database.dataSource.getRepository(WorkflowEntity);
  }
}

export class WorkflowEdit {
  constructor(
    readonly transaction: EntityManager,
    private readonly key: Pick<WorkflowEntity, 'tenant' | 'name'>,
  ) {}

  /** The newest version, also of a deleted workflow. */
  latest(): Promise<WorkflowEntity | null> {
    return this.transaction.findOne(WorkflowEntity, { where: this.key, order: { version: 'DESC' } });
  }

  countInTenant(): Promise<number> {
    return this.transaction.countBy(WorkflowEntity, { tenant: this.key.tenant, current: true });
  }

  async add(version: Pick<WorkflowEntity, 'version' | 'definition' | 'savedBy'>): Promise<WorkflowEntity> {
    await this.retire();
    const row = { ...this.key, ...version, current: true, savedAt: new Date() };
    await this.transaction.insert(WorkflowEntity, row);
    return row;
  }

  /** Whether there was a current version. */
  async retire(): Promise<boolean> {
    const { affected } = await this.transaction.update(
      WorkflowEntity,
      { ...this.key, current: true },
      { current: false },
    );
    return affected === 1;
  }
}
