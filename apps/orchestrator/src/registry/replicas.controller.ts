import { Body, Delete, Param, Put } from '@nestjs/common';
import { type Announcement, announcementSchema } from '#a2a';
import { CurrentCaller, RequireApp } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { type AppCaller, ReplicasService } from './replicas.service.js';

const BOOT = { schema: announcementSchema.shape.boot.meta({ example: 'boot-1' }) };
const BODY = { schema: announcementSchema.omit({ boot: true }).meta({ example: { agents: [] } }) };

@ApiController('Replicas', 'replicas')
@RequireApp()
export class ReplicasController {
  constructor(private readonly replicas: ReplicasService) {}

  @Put(':boot')
  @Operation({
    summary: "Register a replica's agents",
    description: 'An enrolled app calls this by itself, with its own key, and repeats it as its heartbeat.',
    status: 204,
  })
  announce(
    @CurrentCaller() caller: AppCaller,
    @Param('boot', BOOT) boot: string,
    @Body(BODY) { agents }: Omit<Announcement, 'boot'>,
  ): Promise<void> {
    return this.replicas.announce(caller, { boot, agents }, 'heartbeat');
  }

  @Delete(':boot')
  @Operation({
    summary: 'Withdraw a replica',
    description: 'An enrolled app calls this when it starts to drain.',
    status: 204,
  })
  withdraw(@CurrentCaller() caller: AppCaller, @Param('boot', BOOT) boot: string): Promise<void> {
    return this.replicas.withdraw(caller, boot);
  }
}
