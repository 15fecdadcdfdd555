import { Body, Delete, Get, Param, Patch, Put, Query } from '@nestjs/common';
import { type Page, pageSchema, type Schedule, type ScheduleDefinition, scheduleSchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope, RequireScopes, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import {
  newScheduleSchema,
  pauseSchema,
  scheduleName,
  schedulesQuery,
  type SchedulesQuery,
} from './schedules.schemas.js';
import { SchedulesService } from './schedules.service.js';

const Name = () => Param('name', { schema: scheduleName });

@ApiController('Schedules', 'schedules')
@RequireAnyScope('a2a', 'admin')
export class SchedulesController {
  constructor(private readonly schedules: SchedulesService) {}

  @Get()
  @Operation({
    summary: 'List schedules',
    description: "Your own. An admin sees the tenant's.",
    response: pageSchema(scheduleSchema),
  })
  list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: schedulesQuery }) query: SchedulesQuery,
  ): Promise<Page<Schedule>> {
    return this.schedules.list(caller, query);
  }

  @Get(':name')
  @Operation({
    summary: 'Get a schedule',
    description: 'With what became of its latest times.',
    response: scheduleSchema,
  })
  get(@CurrentCaller() caller: Caller, @Name() name: string): Promise<Schedule> {
    return this.schedules.get(caller, name);
  }

  @Put(':name')
  @RequireScopes('a2a')
  @Operation({
    summary: 'Save a schedule',
    description: 'Its runs are yours, with the scopes that you have now.',
    response: scheduleSchema,
  })
  save(
    @TracedCaller() caller: Caller,
    @Name() name: string,
    @Body({ schema: newScheduleSchema }) definition: ScheduleDefinition,
  ): Promise<Schedule> {
    return this.schedules.save(caller, name, definition);
  }

  @Patch(':name')
  @Operation({
    summary: 'Pause or resume a schedule',
    description: 'Times that pass while it is paused are not made up.',
    response: scheduleSchema,
  })
  pause(
    @TracedCaller() caller: Caller,
    @Name() name: string,
    @Body({ schema: pauseSchema }) { paused }: { paused: boolean },
  ): Promise<Schedule> {
    return this.schedules.pause(caller, name, paused);
  }

  @Delete(':name')
  @Operation({ summary: 'Delete a schedule', description: 'Runs that it has started go on.', status: 204 })
  delete(@TracedCaller() caller: Caller, @Name() name: string): Promise<void> {
    return this.schedules.delete(caller, name);
  }
}
