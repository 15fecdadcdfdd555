import { Content, failureIn, joinChunks } from '#agent';
import type { Call, Run, TaskDetail, TaskSummary } from '#api';
import type { FoundTask } from '#persistence';
import { isTerminal } from '#protocol';
import { redacted, type TaskRecord, undoStateOf } from '#runtime';
import { ORCHESTRATOR } from '../names.js';
import { runView } from '../runs/run-view.js';
import { callView } from '../runs/step-views.js';
import { taskSteps } from './task-steps.js';

export function summaryView(task: FoundTask): TaskSummary {
  const { id, agent, skill, tenant, subject, actor, contextId, traceId } = task;
  return {
    id,
    agent,
    skill,
    state: task.state,
    tenant,
    owner: subject,
    actor: actor || undefined,
    rootId: task.rootId ?? undefined,
    contextId,
    traceId,
    createdAt: task.createdAt.toISOString(),
    updatedAt: task.updatedAt.toISOString(),
  };
}

export function detailView(task: FoundTask, record: TaskRecord, retriedBy?: string): TaskDetail {
  const { history, artifacts = [] } = record.toTask();
  const failure = failureIn(record.status);
  const detail = {
    ...summaryView(task),
    steps: taskSteps(record),
    error: failure && { code: failure.code, message: new Content(record.status.message?.parts ?? []).text },
    undo: undoStateOf(record),
    retryOf: record.inherited?.from,
    retriedBy,
    calls: Array.from(record.calls.values(), (call) => callView(call, isTerminal(record.state))),
    history,
    artifacts: artifacts.map((artifact) => ({ ...artifact, parts: joinChunks(artifact.parts) })),
    run: task.agent === ORCHESTRATOR ? { ...runView(record), retriedBy } : undefined,
  };
  // A step may have returned a callback's URL, or sent it in a call.
  const waits = record.replayEntries.some(({ type }) => type === 'wait');
  return waits ? (JSON.parse(redacted(record, JSON.stringify(detail))) as TaskDetail) : detail;
}

const WITHHELD = ['messages', 'artifacts', 'results', 'error messages', 'routing reasons'];

const codeOf = (failure?: { code: string }) => failure && { code: failure.code, message: '' };

/** Who called whom and how it went, with nothing that a user or an agent wrote. */
export function withoutContent(task: FoundTask, detail: TaskDetail): TaskDetail {
  const { steps, calls, error, undo, retryOf, retriedBy, run } = detail;
  return {
    ...summaryView(task),
    steps: steps.map((step) => ({ ...step, value: undefined, error: codeOf(step.error) })),
    error: codeOf(error),
    undo,
    retryOf,
    retriedBy,
    withheld: WITHHELD,
    calls: calls.map(callOutline),
    run: run && runOutline(run),
  };
}

/** Fields are listed, so that a new one is withheld until someone decides otherwise. */
function only<Whole, Name extends keyof Whole>(whole: Whole, ...names: Name[]): Pick<Whole, Name> {
  return Object.fromEntries(names.map((name) => [name, whole[name]])) as Pick<Whole, Name>;
}

function callOutline(call: Call): Call {
  return {
    ...only(call, 'id', 'agent', 'skill', 'wait', 'state', 'inherited', 'attempts', 'startedAt', 'endedAt'),
    attemptLog: call.attemptLog.map((attempt) => ({ ...attempt, failure: codeOf(attempt.failure) })),
    error: codeOf(call.error),
    undo: call.undo && { ...call.undo, error: codeOf(call.undo.error) },
  };
}

function runOutline(run: Run): Run {
  return {
    ...only(run, 'taskId', 'contextId', 'traceId', 'state', 'waitingFor', 'undo', 'workflow'),
    ...only(run, 'retryOf', 'retriedBy', 'createdAt', 'updatedAt'),
    request: '',
    answer: '',
    steps: run.steps.map((step) => ({ ...callOutline(step), needs: step.needs, within: step.within })),
    error: run.error && { ...run.error, message: '' },
  };
}
