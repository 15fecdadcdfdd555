import type { z } from 'zod';
import { type StreamResponse, WIRE_STATES } from '#protocol';
import { PeerError } from '#registry';
import { afterStart, Unauthenticated } from '../transport/failures.js';
import type { CallContext, Operations, StreamingOperations, Transport } from '../transport/transport.js';
import { checkAnswer, EVENT, RESPONSES } from './answers.js';
import type { Authorizer } from './credentials.js';

const MAX_ERROR_LENGTH = 1000;

interface Connection {
  transport: Transport;
  authorizer: Authorizer;
}

/** Makes anyone's server behave as a Rookery agent does: sound answers, a task before its updates, discreet errors. */
export class ForeignTransport implements Transport {
  constructor(
    private readonly open: () => Promise<Connection>,
    private readonly options: { tenant?: string; maxDepth: number },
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
      try {
        const answer = await transport.call(operation, { ...request, tenant }, authorized(context, authorizer));
        return checkAnswer(schema, answer, maxDepth);
      } catch (error) {
        if (renewed || !canRenew(error, authorizer)) throw discreet(error, authorizer);
      }
    }
  }

  async *stream<Name extends keyof StreamingOperations>(
    operation: Name,
    request: StreamingOperations[Name],
    context: CallContext,
  ): AsyncGenerator<StreamResponse> {
    const { tenant, maxDepth } = this.options;
    const { transport, authorizer } = await this.open();
    let started = false;
    for (let renewed = false; ; renewed = true) {
      try {
        for await (const answer of transport.stream(
          operation,
          { ...request, tenant },
          authorized(context, authorizer),
        )) {
          const event = checkAnswer<StreamResponse>(EVENT, answer, maxDepth);
          const first = !started;
          started = true;
          // With no snapshot to continue from, a subscriber would lose or double chunks. It has to poll.
          if (first && 'id' in request && !('task' in event)) return;
          yield* first ? withItsTask(event) : [event];
        }
        if (!started) throw new PeerError('broken', 'The stream ended with no event');
        return;
      } catch (error) {
        if (started) throw discreet(afterStart(error), authorizer);
        if (renewed || !canRenew(error, authorizer)) throw discreet(error, authorizer);
      }
    }
  }
}

function authorized(context: CallContext, authorizer: Authorizer): CallContext {
  return { ...context, headers: async () => ({ ...(await context.headers()), ...(await authorizer.headers()) }) };
}

function canRenew(error: unknown, authorizer: Authorizer): boolean {
  return error instanceof Unauthenticated && authorizer.renew();
}

function discreet(error: unknown, authorizer: Authorizer): unknown {
  if (!(error instanceof PeerError)) return error;
  return new PeerError(error.kind, authorizer.redact(error.message).slice(0, MAX_ERROR_LENGTH), error.retryAfterMs);
}

/** Under 0.3, a stream may open with an update. */
function withItsTask(first: StreamResponse): StreamResponse[] {
  if ('task' in first || 'message' in first) return [first];
  const { taskId: id, contextId } = 'statusUpdate' in first ? first.statusUpdate : first.artifactUpdate;
  return [{ task: { id, contextId, status: { state: WIRE_STATES.working } } }, first];
}
