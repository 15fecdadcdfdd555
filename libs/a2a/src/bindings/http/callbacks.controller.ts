import { Controller, Param, Post, Req, Res, VERSION_NEUTRAL } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { Public } from '#auth';
import type { Party, RequestMemory } from '#capacity';
import { Settings } from '#config';
import { Callbacks } from '#runtime';
import { Refusal } from '../refusal.js';
import { readJson } from './body.js';
import { type HttpRequest, type HttpResponse, sendJson, sendRefusal } from './messages.js';
import { chargeRequest } from './charge-request.js';
import { RestEnvelope } from './rest.js';
import { CALLBACK_ROUTE } from './server-setup.js';

const ANSWERS = {
  accepted: [202, { status: 'accepted' }],
  closed: [410, { error: { code: 410, message: 'The callback has timed out, or its task has ended' } }],
  unknown: [404, { error: { code: 404, message: 'There is no such callback' } }],
} as const;

/** The URLs of `task.callback`. The secret in the path is the only credential, so the path is never logged. */
@Controller({ version: VERSION_NEUTRAL })
@Public()
@ApiExcludeController()
export class CallbacksController {
  constructor(
    private readonly callbacks: Callbacks,
    private readonly settings: Settings,
  ) {}

  @Post(CALLBACK_ROUTE)
  async deliver(
    @Param() { agent, token }: { agent: string; token: string },
    @Req() request: HttpRequest,
    @Res() response: HttpResponse,
  ): Promise<void> {
    let memory: RequestMemory | undefined;
    const read = (owner: Party) => readJson(request, (memory = chargeRequest(owner, this.settings)), this.settings);
    try {
      const [status, body] = ANSWERS[await this.callbacks.deliver(agent, token, read)];
      sendJson(response, status, body);
    } catch (error) {
      sendRefusal(response, new RestEnvelope(request, 'callbacks'), Refusal.of(error));
    } finally {
      memory?.release();
    }
  }
}
