import { Content, type FailureDetails, failureIn } from '#agent';
import type { Routing, Run, Step, Suggestion } from '#api';
import { isAtRest, isTerminal, type TaskState } from '#protocol';
import { asksCaller, passedOn, type TaskRecord, undoStateOf, waitingFor } from '#runtime';
import { joinAnswers, wordsOf } from '../executor/results.js';
import { type Decision, OUTPUT_ARTIFACT, RunRecord, type StepError } from '../run-state/run-record.js';
import { shortened } from './request-text.js';
import { stepViews } from './step-views.js';

/** What the orchestrator adds to a failure. `reason` is the cause alone, where the message is the whole answer. */
type Details = FailureDetails & Partial<StepError> & { reason?: string; suggestions?: Suggestion[] };

/** A run is nothing but this view of the orchestrator's task. */
export function runView(record: TaskRecord): Run {
  const { row, state, status, opening } = record;
  const recorded = new RunRecord(record.steps, record.calls);
  const said = new Content(status.message?.parts ?? []);
  const waits = waitingFor(status);
  const failure = failureIn(status) as Details | undefined;
  const { decision } = recorded;
  const snapshot = recorded.get('workflow');
  const output = record.artifacts.get(OUTPUT_ARTIFACT)?.artifact.parts;
  return {
    taskId: row.id,
    contextId: row.contextId,
    traceId: row.traceId,
    state: runStateOf(state),
    request: shortened(new Content(opening.message.parts).text),
    answer:
      state === 'completed' && !status.message
        ? relayedAnswer(recorded)
        : isAtRest(state) || waits.length > 0
          ? wordsOf(said)
          : '',
    question: asksCaller(status) ? said.parts : undefined,
    questionMetadata: asksCaller(status) ? passedOn(status.message?.metadata) : undefined,
    waitingFor: waits.length > 0 ? waits : undefined,
    undo: undoStateOf(record),
    steps: withInherited(stepViews(recorded, isTerminal(state)), record),
    routing: decision && routingView(decision),
    workflow: snapshot && { name: snapshot.name, version: snapshot.version },
    output: snapshot && output && new Content(output).data,
    suggestions: state === 'rejected' ? (failure?.suggestions ?? []) : undefined,
    error: failure && {
      code: failure.code,
      message: failure.reason ?? said.text,
      agent: failure.agent,
      step: failure.step,
    },
    retryOf: record.inherited?.from,
    createdAt: opening.at,
    updatedAt: status.timestamp ?? opening.at,
  };
}

export function routingView({ reply: _reply, contexts: _contexts, ...routing }: Decision): Routing {
  return routing;
}

/** To a caller, a run in the queue is at work. */
export function runStateOf(state: TaskState): Run['state'] {
  return state === 'submitted' ? 'working' : state;
}

function relayedAnswer({ calls }: RunRecord): string {
  return joinAnswers([...calls.values()].map(({ parts = [] }) => wordsOf(new Content(parts))));
}

function withInherited(steps: Step[], { inherited, calls }: TaskRecord): Step[] {
  if (!inherited) return steps;
  const kept = new Set(
    inherited.entries.flatMap((entry) => (entry.type === 'call' && isTerminal(entry.call.state) ? [entry.call] : [])),
  );
  return steps.map((step) => (kept.has(calls.get(step.id)!) ? { ...step, inherited: true } : step));
}
