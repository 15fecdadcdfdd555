import type { z } from 'zod';
import type { StreamResponse } from '#protocol';
import { PeerError } from '#registry';
import { afterStart, Unauthenticated } from '../transport/failures.js';
import type { CallContext, Operations, StreamingOperations, Transport } from '../transport/transport.js';
import { checkAnswer, EVENT, RESPONSES } from './answers.js';
import type { Authorizer } from './credentials.js';
import { wholeAnswer } from './whole-answer.js';

const MAX_ERROR_LENGTH = 1000;

interface Connection {
  transport: Transport;
  authorizer: Authorizer;
}

/** Makes anyone's server behave as a Rookery agent does: sound and whole answers, a task before its updates, discreet errors. */
export class ForeignTransport implements Transport {
  constructor(
    private readonly open: () => Promise<Connection>,
    private readonly options: { tenant?: string; maxDepth: number; silenceMs: number },
  ) {}

  async call<Name extends keyof Operations>(
    operation: Name,
    request: Operations[Name]['request'],
    context: CallContext,
  ) {
    const { tenant, maxDepth } = this.options;
    const schema = RESPONSES[operation] as z.ZodType as z.ZodType<Operations[Name]['response']>;
    const { transport, authorizer } = await this.open();
    for (let renewed = false; ; renewed = true) {
      const attempt = authorized(context, authorizer);
      try {
        const answer = await transport.call(operation, { ...request, tenant }, attempt);
        return checkAnswer(schema, answer, maxDepth);
      } catch (error) {
        if (renewed || !attempt.canRenew(error)) throw discreet(error, authorizer);
      }
    }
  }

  async *stream<Name extends keyof StreamingOperations>(
    operation: Name,
    request: StreamingOperations[Name],
    context: CallContext,
  ): AsyncGenerator<StreamResponse> {
    const closing = new AbortController();
    const signal = AbortSignal.any([context.signal, closing.signal]);
    const stored = (id: string) => this.call('GetTask', { id }, context);
    const stream = this.events(operation, request, { ...context, signal });
    try {
      yield* wholeAnswer({ stream, stored, silenceMs: this.options.silenceMs });
    } finally {
      // A read may be under way, which only the abort ends.
      closing.abort();
      await stream.return(undefined).catch(() => {});
    }
  }

  private async *events<Name extends keyof StreamingOperations>(
    operation: Name,
    request: StreamingOperations[Name],
    context: CallContext,
  ): AsyncGenerator<StreamResponse> {
    const { tenant, maxDepth } = this.options;
    const { transport, authorizer } = await this.open();
    let started = false;
    for (let renewed = false; ; renewed = true) {
      const attempt = authorized(context, authorizer);
      try {
        for await (const answer of transport.stream(operation, { ...request, tenant }, attempt)) {
          const event = checkAnswer<StreamResponse>(EVENT, answer, maxDepth);
          const first = !started;
          started = true;
          // With no snapshot to continue from, a subscriber would lose or double chunks. It has to poll.
          if (first && 'id' in request && !('task' in event)) return;
          yield event;
        }
        if (!started) throw new PeerError('broken', 'The stream ended with no event');
        return;
      } catch (error) {
        if (started) throw discreet(afterStart(error), authorizer);
        if (renewed || !attempt.canRenew(error)) throw discreet(error, authorizer);
      }
    }
  }
}

function authorized(context: CallContext, authorizer: Authorizer) {
  let sent: Record<string, string> = {};
  return {
    ...context,
    headers: async () => ({ ...(await context.headers()), ...(sent = await authorizer.headers()) }),
    canRenew: (error: unknown) => error instanceof Unauthenticated && authorizer.renew(sent),
  };
}

function discreet(error: unknown, authorizer: Authorizer): unknown {
  if (!(error instanceof PeerError)) return error;
  error.message = authorizer.redact(error.message).slice(0, MAX_ERROR_LENGTH);
  error.stack = undefined;
  return error;
}
