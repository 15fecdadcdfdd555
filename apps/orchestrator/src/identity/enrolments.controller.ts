import { Body, Delete, Get, Param, Put } from '@nestjs/common';
import type { z } from 'zod';
import { type EnrolledApp, enrolledAppSchema, type Page, pageSchema } from '#api';
import { appName, type Caller, enrolmentSchema, RequireScopes, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { EnrolmentsService } from './enrolments.service.js';

const NAME = { schema: appName.describe("The app's name.").meta({ example: 'billing' }) };
/** Its private half was thrown away, so trying the example lets nobody in. */
const EXAMPLE_KEY =
  'MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE-7e5P1hixrcr5XlbfC8ti_c5mM1GDi1HnPlajiHFANZQ9mvb94eR0xreR6k7SeCGQ-FycgahZDSmV4V2rRiuIw';
const grantSchema = enrolmentSchema
  .omit({ name: true })
  .meta({ example: { keys: [EXAMPLE_KEY], agents: ['billing'], calls: ['calculate'] } });

@ApiController('Enrolments', 'enrolments')
@RequireScopes('operator')
export class EnrolmentsController {
  constructor(private readonly enrolments: EnrolmentsService) {}

  @Get()
  @Operation({
    summary: 'List the enrolled apps',
    description: 'Their public keys and grants, also of those that were revoked.',
    response: pageSchema(enrolledAppSchema),
  })
  async list(): Promise<Page<EnrolledApp>> {
    return { items: await this.enrolments.list(), nextCursor: null };
  }

  @Put(':name')
  @Operation({
    summary: 'Enrol an app, or change its keys or its grant',
    description: 'The private key stays with the app. From then on, `AUTH_ENROLMENTS` no longer applies to this app.',
    response: enrolledAppSchema,
  })
  enrol(
    @TracedCaller() caller: Caller,
    @Param('name', NAME) name: string,
    @Body({ schema: grantSchema }) grant: z.output<typeof grantSchema>,
  ): Promise<EnrolledApp> {
    return this.enrolments.enrol(caller, { name, ...grant });
  }

  @Delete(':name')
  @Operation({
    summary: 'Revoke an app',
    description: 'It can no longer register or delegate, and the tokens that it has made stop working.',
    status: 204,
  })
  revoke(@TracedCaller() caller: Caller, @Param('name', NAME) name: string): Promise<void> {
    return this.enrolments.revoke(caller, name);
  }
}
