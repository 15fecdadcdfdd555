import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import {
  BadGatewayException,
  HttpException,
  HttpStatus,
  Injectable,
  UnprocessableEntityException,
} from '@nestjs/common';
import { Content, failureIn, joinChunks, type Output, partsOf } from '#agent';
import { callerOf } from '#auth';
import { isAtRest, type Message } from '#protocol';
import { asksCaller, TaskService, waitingFor } from '#runtime';
import { Refusal } from '../bindings/refusal.js';

/**
 * Lets an app's own HTTP routes run its agents' skills, as tasks like any other.
 *
 * @example
 * ```ts
 * @Controller('greetings')
 * class GreetingsController {
 *   constructor(private readonly agents: LocalAgents) {}
 *
 *   @Post()
 *   @RequireScopes('a2a')
 *   async greet(@Req() request: FastifyRequest, @Body('name') name: string) {
 *     return (await this.agents.run(request, { agent: 'greeter', skill: 'greet', input: { name } })).text;
 *   }
 * }
 * ```
 */
@Injectable()
export class LocalAgents {
  constructor(private readonly tasks: TaskService) {}

  /**
   * Runs a skill for the caller of a request that `@RequireScopes` let through, and gives its artifacts.
   * @throws HttpException with the task's reason: 502 if it failed, and 422 if it was declined or has a question. 202, with
   * the `taskId` and `waitingFor`, if it waits for long and will go on by itself.
   */
  async run<Data = unknown>(
    request: { headers: IncomingHttpHeaders },
    { agent, skill, input }: { agent: string; skill: string; input: Output },
  ): Promise<Content<Data>> {
    const header = (name: string) => request.headers[name]?.toString();
    const context = { agent, caller: callerOf(request), binding: 'api', header };
    const message: Message = {
      messageId: randomUUID(),
      role: 'ROLE_USER',
      parts: partsOf(input),
      metadata: { skill },
    };
    const record = await this.tasks.submit(context, { message }).catch((error: unknown) => {
      const refusal = Refusal.of(error);
      throw new HttpException(refusal.message, refusal.codes.http);
    });
    const { artifacts = [], status } = record.toTask();
    if (record.state === 'completed') return new Content(artifacts.flatMap(({ parts }) => joinChunks(parts)));
    const reason = new Content(status.message?.parts ?? []).text;
    if (!isAtRest(record.state) || (record.state === 'auth-required' && !asksCaller(status))) {
      const statusCode = HttpStatus.ACCEPTED;
      throw new HttpException(
        { statusCode, message: reason, taskId: record.row.id, waitingFor: waitingFor(status) },
        statusCode,
      );
    }
    // A peer that declined fails the task too, but then it is the request that was at fault.
    throw record.state === 'failed' && failureIn(status)?.code !== 'rejected'
      ? new BadGatewayException(reason)
      : new UnprocessableEntityException(reason);
  }
}
