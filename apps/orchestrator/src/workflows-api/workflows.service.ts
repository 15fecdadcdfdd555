import { hash } from 'node:crypto';
import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { Settings } from '#config';
import { WorkflowRepository } from '#persistence';
import { DEFAULT_SKILL } from '../names.js';
import { readWorkflow } from '../workflows/definition/document.js';
import { type SavedWorkflow, savedWorkflowOf } from '../workflows/saved-workflow.js';
import { WorkflowCatalog } from '../workflows/workflow-catalog.js';

/** Reads and edits a tenant's workflows. Each read sees every committed edit, whichever replica made it. */
@Injectable()
export class WorkflowsService {
  constructor(
    private readonly repository: WorkflowRepository,
    private readonly catalog: WorkflowCatalog,
    private readonly audit: AuditLog,
    private readonly settings: Settings,
  ) {}

  /** By name. */
  async list({ tenant }: Caller): Promise<SavedWorkflow[]> {
    return [...(await this.catalog.refresh(tenant)).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async current({ tenant }: Caller, name: string): Promise<SavedWorkflow> {
    return (await this.catalog.refresh(tenant)).get(name) ?? missing(`workflow "${name}"`);
  }

  async version({ tenant }: Caller, name: string, version: number): Promise<SavedWorkflow> {
    const row = await this.repository.find(tenant, name, version);
    const shipped = version === 0 ? this.catalog.shipped.get(name) : undefined;
    return row ? savedWorkflowOf(row) : (shipped ?? missing(`version ${version} of the workflow "${name}"`));
  }

  /** Newest first. A deleted workflow keeps its versions. */
  async versions({ tenant }: Caller, name: string, limit: number, before?: number) {
    const rows = await this.repository.versions(tenant, name, limit, before);
    const unknown = rows.length === 0 && before === undefined && !this.catalog.shipped.has(name);
    return unknown ? missing(`workflow "${name}"`) : rows;
  }

  /** Saving what is current already makes no new version. */
  async save(caller: Caller, name: string, file: Uint8Array): Promise<SavedWorkflow> {
    if (name === DEFAULT_SKILL) throw new ConflictException(`"${name}" is the orchestrator's own skill`);
    const reading = readWorkflow(name, file);
    const definition = JSON.stringify(reading.definition);
    const { version, savedBy, savedAt } = await this.repository.edit(caller.tenant, name, async (edit) => {
      const latest = await edit.latest();
      if (latest?.current && latest.definition === definition) return latest;
      if (!latest?.current && (await edit.countInTenant()) >= this.settings.MAX_WORKFLOWS) {
        throw new ConflictException(`A tenant may have ${this.settings.MAX_WORKFLOWS} workflows (MAX_WORKFLOWS)`);
      }
      const row = await edit.add({ version: (latest?.version ?? 0) + 1, definition, savedBy: caller.subject });
      const detail = { name, version: row.version, digest: hash('sha256', definition, 'hex') };
      await this.audit.record({ action: 'workflow.saved', caller, detail }, edit.transaction);
      return row;
    });
    await this.catalog.refresh(caller.tenant);
    return { ...reading, name, version, savedBy, savedAt };
  }

  async delete(caller: Caller, name: string): Promise<void> {
    await this.repository.edit(caller.tenant, name, async (edit) => {
      if (await edit.retire()) {
        return this.audit.record({ action: 'workflow.deleted', caller, detail: { name } }, edit.transaction);
      }
      if (!this.catalog.shipped.has(name)) missing(`workflow "${name}"`);
      throw new ConflictException(`"${name}" is shipped as a file (WORKFLOWS_DIR), and cannot be deleted here`);
    });
    await this.catalog.refresh(caller.tenant);
  }
}

function missing(what: string): never {
  throw new NotFoundException(`There is no ${what}`);
}
