import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { Answer } from '../contract/answer.js';
import { explained, ModelError } from '../contract/model-error.js';
import type { Claim, Grant } from '../usage/ledger.js';
import type { Meter } from '../usage/meters.js';
import { Observation, type ObservedRequest } from './observation.js';
import { modelErrorOf, pauseAfter, type VendorError } from './vendor-errors.js';

export interface MeteredRequest extends ObservedRequest, Pick<Claim, 'timeoutMs' | 'signal'> {
  meter: Meter;
  most: Pick<Claim, 'inputTokens' | 'outputTokens'>;
  /** Kept out of the vendor's reason. */
  apiKey?: string;
}

export interface Try {
  signal: AbortSignal;
  grant?: Grant;
  /** Says what has come so far. It is charged even if the try then fails, and such a try is the last. */
  received(answer: () => Partial<Answer>): void;
}

const logger = new Logger('Model');

/**
 * What surrounds every call of a model: its budget, time limit, retries, span, metrics and usage.
 * @throws ModelError, a budget's `TaskFailure`, or the reason of the caller's own abort.
 */
export async function meteredCall<Value>(
  request: MeteredRequest,
  send: (attempt: Try) => Promise<Value>,
): Promise<Value> {
  const { meter, model, timeoutMs, signal: given } = request;
  const grant = await meter.reserve?.({ model, timeoutMs, signal: given, ...request.most });
  const observation = new Observation(request, meter.metrics);
  const deadline = performance.now() + timeoutMs;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutMs);
  const signal = given ? AbortSignal.any([given, limit.signal]) : limit.signal;
  let received: (() => Partial<Answer>) | undefined;
  let errorType: string | undefined;
  try {
    for (let tries = 1; ; tries++) {
      try {
        signal.throwIfAborted();
        return await send({ signal, grant, received: (answer) => (received = answer) });
      } catch (error) {
        const pause = received || tries > meter.settings.MODEL_RETRIES ? undefined : pauseAfter(error, tries);
        if (pause === undefined || performance.now() + pause > deadline) throw error;
        await sleep(pause, undefined, { signal });
      }
    }
  } catch (error) {
    const late = limit.signal.aborted;
    errorType = given?.aborted ? 'aborted' : late ? 'timeout' : String((error as VendorError)?.statusCode ?? '_OTHER');
    given?.throwIfAborted();
    const failure = late
      ? new ModelError(`The model did not answer within ${timeoutMs / 1000} s`)
      : modelErrorOf(error, request.apiKey);
    logger.warn(explained(failure), { model });
    throw failure;
  } finally {
    clearTimeout(timer);
    const answer = received?.() ?? {};
    observation.end(answer, errorType);
    await grant?.settle(answer.usage);
  }
}
