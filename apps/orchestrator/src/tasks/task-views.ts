import { joinChunks } from '#agent';
import type { TaskDetail, TaskSummary } from '#api';
import type { FoundTask } from '#persistence';
import { isTerminal } from '#protocol';
import type { TaskRecord } from '#runtime';
import { ORCHESTRATOR } from '../names.js';
import { runView } from '../runs/run-view.js';
import { callView } from '../runs/step-views.js';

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
    contextId,
    traceId,
    createdAt: task.createdAt.toISOString(),
    updatedAt: task.updatedAt.toISOString(),
  };
}

export function detailView(task: FoundTask, record: TaskRecord): TaskDetail {
  const { history, artifacts = [] } = record.toTask();
  return {
    ...summaryView(task),
    calls: Array.from(record.calls.values(), (call) => callView(call, isTerminal(record.state))),
    history,
    artifacts: artifacts.map((artifact) => ({ ...artifact, parts: joinChunks(artifact.parts) })),
    run: task.agent === ORCHESTRATOR ? runView(record) : undefined,
  };
}

/** Who called whom and how it went, with nothing that a user or an agent wrote. */
export function withoutContent(task: FoundTask, { calls }: TaskDetail): TaskDetail {
  const codeOf = (failure?: { code: string }) => failure && { code: failure.code, message: '' };
  return {
    ...summaryView(task),
    calls: calls.map(({ id, agent, skill, state, attempts, attemptLog, startedAt, endedAt, error }) => {
      const log = attemptLog.map((attempt) => ({ ...attempt, failure: codeOf(attempt.failure) }));
      return { id, agent, skill, state, attempts, attemptLog: log, startedAt, endedAt, error: codeOf(error) };
    }),
  };
}
