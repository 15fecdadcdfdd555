import { Controller, Get, HttpStatus, Injectable, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Public } from '#auth';
import { Database } from '#persistence';
import { Scheduler } from '#runtime';

export interface Probe {
  code: HttpStatus;
  body: { status: 'ok' | 'draining' | 'no database' };
}

/** Liveness is always this. It does not depend on the database: restarting every replica would not bring that back. */
export const OK: Probe = { code: HttpStatus.OK, body: { status: 'ok' } };

const PING_TIMEOUT_MS = 2000;
const schema = { type: 'object', properties: { status: { type: 'string' } }, required: ['status'] };

@Injectable()
export class Health {
  /** Probes that arrive together share one query. */
  private ping?: Promise<boolean>;

  constructor(
    private readonly database: Database,
    private readonly scheduler: Scheduler,
  ) {}

  async ready(): Promise<Probe> {
    const code = HttpStatus.SERVICE_UNAVAILABLE;
    if (this.scheduler.draining) return { code, body: { status: 'draining' } };
    this.ping ??= this.database
      .ping(PING_TIMEOUT_MS)
      .then(
        () => true,
        () => false,
      )
      .finally(() => (this.ping = undefined));
    return (await this.ping) ? OK : { code, body: { status: 'no database' } };
  }
}

@ApiTags('Health')
@Controller('health')
export class HealthController {
  constructor(private readonly health: Health) {}

  @Get('live')
  @Public()
  @ApiOperation({ summary: 'Liveness', description: 'Answers as long as the process does, also without a database.' })
  @ApiResponse({ status: 200, description: 'Alive.', schema })
  live(): Probe['body'] {
    return OK.body;
  }

  @Get('ready')
  @Public()
  @ApiOperation({ summary: 'Readiness', description: 'Whether this replica should be sent requests.' })
  @ApiResponse({ status: 200, description: 'Ready.', schema })
  @ApiResponse({ status: 503, description: 'It is draining, or cannot write to the database.', schema })
  async ready(@Res({ passthrough: true }) reply: FastifyReply): Promise<Probe['body']> {
    const { code, body } = await this.health.ready();
    reply.status(code);
    return body;
  }
}
