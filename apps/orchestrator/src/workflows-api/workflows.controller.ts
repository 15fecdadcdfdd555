import { applyDecorators, Body, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import { z } from 'zod';
import { pageSchema, runSchema, workflowSchema, workflowSummarySchema, workflowVersionSchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope, RequireScopes, TracedCaller } from '#auth';
import { bundle } from '#local';
import type { RequestContext } from '#runtime';
import { BytesBody } from '../api/body.guard.js';
import { ApiController, Operation } from '../api/operation.js';
import { pageOf } from '../api/page.js';
import { ORCHESTRATOR } from '../names.js';
import { ApiContext } from '../runs/api-context.js';
import { Idempotent } from '../runs/runs.controller.js';
import { RunsService } from '../runs/runs.service.js';
import { definitionSchema, workflowName } from '../workflows/definition/definition.schema.js';
import { MOST_BYTES, readWorkflow } from '../workflows/definition/document.js';
import { summaryView, versionView, workflowView } from './workflow-views.js';
import { listQuery, startSchema, versionNumber, versionsQuery } from './workflows.schemas.js';
import { WorkflowsService } from './workflows.service.js';

const ForReaders = () => RequireAnyScope('a2a', 'admin');
const Name = () => Param('name', { schema: workflowName });

/** The file's own bytes, so that its encoding is ours to read and a mistake has a line. */
const DefinitionFile = () =>
  applyDecorators(
    BytesBody(MOST_BYTES),
    ApiConsumes('application/json', 'application/yaml'),
    ApiBody({
      schema: {
        ...(z.toJSONSchema(definitionSchema, { io: 'input', target: 'openapi-3.0' }) as object),
        example: bundle.examples.workflow,
      },
    }),
  );

@ApiController('Workflows', 'workflows')
export class WorkflowsController {
  constructor(
    private readonly workflows: WorkflowsService,
    private readonly runs: RunsService,
  ) {}

  @ForReaders()
  @Get()
  @Operation({
    summary: 'List workflows',
    description: "Your tenant's and the shipped ones, by name.",
    response: pageSchema(workflowSummarySchema),
  })
  async list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: listQuery }) { limit, cursor = '' }: z.infer<typeof listQuery>,
  ) {
    const rest = (await this.workflows.list(caller)).filter(({ name }) => name > cursor);
    return pageOf(rest.map(summaryView), limit, ({ name }) => name);
  }

  @Put(':name')
  @RequireScopes('admin')
  @DefinitionFile()
  @Operation({
    summary: 'Save a workflow',
    description: 'Checks a definition, in JSON or YAML, and makes it the next version. Runs under way keep theirs.',
    response: workflowSchema,
  })
  async save(@TracedCaller() caller: Caller, @Name() name: string, @Body() file: Uint8Array) {
    return workflowView(await this.workflows.save(caller, name, file));
  }

  @Post(':name/check')
  @RequireScopes('admin')
  @DefinitionFile()
  @Operation({
    summary: 'Check a workflow',
    description: 'Answers as saving it would, and saves nothing.',
    response: workflowSchema,
  })
  check(@Name() name: string, @Body() file: Uint8Array) {
    return workflowView({ ...readWorkflow(name, file), name, version: 0 });
  }

  @ForReaders()
  @Get(':name')
  @Operation({ summary: 'Get a workflow', description: 'Its current version.', response: workflowSchema })
  async get(@CurrentCaller() caller: Caller, @Name() name: string) {
    return workflowView(await this.workflows.current(caller, name));
  }

  @Post(':name/runs')
  @RequireScopes('a2a')
  @Idempotent()
  @Operation({
    summary: 'Run a workflow',
    description: 'Runs its current version. The run has its `output`.',
    response: runSchema,
  })
  async run(
    @ApiContext() context: RequestContext,
    @Name() name: string,
    @Body({ schema: startSchema }) { input, ...options }: z.infer<typeof startSchema>,
  ) {
    await this.workflows.current(context.caller, name);
    return this.runs.ask(context, { ...options, agent: ORCHESTRATOR, skill: name, data: input });
  }

  @ForReaders()
  @Get(':name/versions')
  @Operation({
    summary: "List a workflow's versions",
    description: 'The saved ones, newest first, also of a workflow that was deleted.',
    response: pageSchema(workflowVersionSchema),
  })
  async versions(
    @CurrentCaller() caller: Caller,
    @Name() name: string,
    @Query({ schema: versionsQuery }) { limit, cursor }: z.infer<typeof versionsQuery>,
  ) {
    const versions = await this.workflows.versions(caller, name, limit + 1, cursor);
    return pageOf(versions.map(versionView), limit, ({ version }) => String(version));
  }

  @ForReaders()
  @Get(':name/versions/:version')
  @Operation({
    summary: 'Get a version of a workflow',
    description: 'To go back to it, save its definition again.',
    response: workflowSchema,
  })
  async version(
    @CurrentCaller() caller: Caller,
    @Name() name: string,
    @Param('version', { schema: versionNumber }) version: number,
  ) {
    return workflowView(await this.workflows.version(caller, name, version));
  }

  @Delete(':name')
  @RequireScopes('admin')
  @Operation({ summary: 'Delete a workflow', description: 'No new run can start. Runs under way finish.', status: 204 })
  delete(@TracedCaller() caller: Caller, @Name() name: string): Promise<void> {
    return this.workflows.delete(caller, name);
  }
}
