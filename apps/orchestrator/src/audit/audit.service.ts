import { Injectable } from '@nestjs/common';
import type { AuditEntry, Page } from '#api';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { type AuditFilter, type AuditLogEntity, AuditRepository, Database } from '#persistence';
import { fromJson } from '#protocol';
import { pageOf } from '../api/page.js';
import { tenantFor } from '../identity/tenancy.js';
import type { AuditQuery, ExportQuery } from './audit.schemas.js';
import { EXPORT_FORMATS, type ExportFormat } from './export-formats.js';

const EXPORT_PAGE = 2000;

@Injectable()
export class AuditService {
  constructor(
    private readonly database: Database,
    private readonly rows: AuditRepository,
    private readonly log: AuditLog,
  ) {}

  async list(caller: Caller, { limit, ...query }: AuditQuery): Promise<Page<AuditEntry>> {
    const rows = await this.database.readFor(caller, async () =>
      this.rows.list(await this.filterFor(caller, query), limit + 1),
    );
    return pageOf(rows.map(describe), limit, ({ id }) => id);
  }

  /** The text of the export, a page at a time. It ends with the rows that were there when it began. */
  async export(caller: Caller, { format, ...query }: ExportQuery): Promise<AsyncIterable<string>> {
    const filter = await this.filterFor(caller, query);
    const [last] = await this.rows.list({ order: 'desc' }, 1);
    await this.log.record({
      action: 'audit.exported',
      caller,
      tenant: filter.tenant,
      detail: { format, filter: query },
    });
    return this.pages(caller, { ...filter, lastId: last?.id ?? '0' }, EXPORT_FORMATS[format]);
  }

  private async *pages(caller: Caller, filter: AuditFilter, format: ExportFormat): AsyncIterable<string> {
    yield format.header;
    let rows: AuditLogEntity[] = [];
    do {
      const cursor = rows.at(-1)?.id;
      rows = await this.database.reads.run(caller, () => this.rows.list({ ...filter, cursor }, EXPORT_PAGE));
      yield rows.map((row) => format.line(describe(row))).join('');
    } while (rows.length === EXPORT_PAGE);
  }

  private async filterFor(
    caller: Caller,
    { taskId, ...query }: AuditFilter & { taskId?: string },
  ): Promise<AuditFilter> {
    const tenant = tenantFor(caller, query.tenant);
    return { ...query, tenant, taskIds: taskId ? await this.rows.treeOf(taskId, tenant) : undefined };
  }
}

function describe({ id, at, actors, detail, ...same }: AuditLogEntity): AuditEntry {
  return { id, at: at.toISOString(), ...same, actors: actors.split(' ').filter(Boolean), detail: readDetail(detail) };
}

/** A row that was tampered with must still be readable, whatever it now holds. */
const readDetail = (detail: string | null): unknown => fromJson(detail ?? 'null') ?? detail;
