import { failureIn } from '#agent';
import { attemptTraceparent, type CallRecord, type TaskRecord, waitingFor } from '#runtime';
import { type FinishedSpan, newSpanId, withSpanId } from '#telemetry';
import type { ExecutionTrace } from './execution-trace.js';

/**
 * The spans of the turn that has just ended, and of its attempts at calls. Other processes name these as parents, so
 * they are made from the log, by whichever replica ends the turn: no crash on the way can lose them.
 */
export function turnSpans(record: TaskRecord, trace?: ExecutionTrace): FinishedSpan[] {
  return [turnSpan(record), ...attemptSpansSince(record, '', trace)];
}

/** The spans of the attempts that began at `since` or later. Those of an undo begin after the turn has ended. */
export function attemptSpansSince(record: TaskRecord, since: string, trace?: ExecutionTrace): FinishedSpan[] {
  return [...record.calls.values()].flatMap((call) => attemptSpans(record, call, trace?.parentOf(call.key), since));
}

/** The time for which a task that is now waking was parked. */
export function parkedSpan({ turn, parked, status }: TaskRecord): FinishedSpan {
  const { traceparent } = turn.origin;
  const kinds = new Set(waitingFor(status).map(({ kind }) => kind));
  return {
    name: 'parked',
    kind: 'internal',
    id: withSpanId(traceparent, newSpanId()),
    parent: traceparent,
    start: new Date(parked!.at),
    end: new Date(),
    attributes: { 'rookery.waiting_for': [...kinds].join(' ') || 'call' },
  };
}

function turnSpan(record: TaskRecord): FinishedSpan {
  const { row, state, turn, turns } = record;
  const failure = failureIn(record.status);
  return {
    name: `invoke_agent ${row.agent}`,
    kind: 'server',
    id: turn.origin.traceparent,
    ...turn.origin.span,
    start: new Date(turn.at),
    end: new Date(),
    attributes: {
      ...invocation(row.agent, row.skill, row.contextId, row.id),
      'rookery.task.state': state,
      'rookery.turn': turns.length,
      'rookery.binding': turn.origin.binding,
      'rookery.step': failure?.step,
      'rookery.error.code': failure?.code,
    },
    errorType: state === 'failed' ? failure?.code : undefined,
  };
}

/** An attempt whose child asks a question goes on in the next turn, and has a span in each. */
function attemptSpans(
  record: TaskRecord,
  { key, attempts }: CallRecord,
  parent: string | undefined,
  begunSince: string,
): FinishedSpan[] {
  const { at, origin } = record.turn;
  const since = record.turns.length > 1 ? at : '';
  return attempts.flatMap(({ agent, skill, contextId, taskId, startedAt, endedAt, ...attempt }, index) => {
    if ((endedAt && endedAt < since) || startedAt < begunSince) return [];
    return {
      name: `invoke_agent ${agent}`,
      kind: 'client',
      id: attemptTraceparent(record, key, index),
      parent: parent ?? origin.traceparent,
      start: new Date(startedAt < since ? since : startedAt),
      end: endedAt ? new Date(endedAt) : new Date(),
      attributes: {
        ...invocation(agent, skill, contextId, taskId),
        'gen_ai.agent.version': attempt.version,
        // The rest of a foreign agent's URL may be a secret.
        'server.address': URL.parse(attempt.url)?.hostname,
        'rookery.step': key,
        'rookery.attempt': index + 1,
        'rookery.fallback': attempt.fallback,
      },
      errorType: attempt.failure?.code,
    };
  });
}

function invocation(agent: string, skill: string, contextId?: string, taskId?: string) {
  return {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.provider.name': 'rookery',
    'gen_ai.agent.name': agent,
    'gen_ai.conversation.id': contextId,
    'rookery.skill': skill,
    'rookery.task.id': taskId,
  };
}
