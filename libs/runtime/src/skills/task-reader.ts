import { type Answer, Content, type Language, languageOf } from '#agent';
import type { Caller } from '#auth';
import type { Reservation } from '#capacity';
import type { Message, Task } from '#protocol';
import type { Execution } from '../execution/execution.js';
import { answerOf } from '../execution/questions.js';
import type { SkillServices } from './skill-services.js';

/** The part of a `TaskContext` that only reads: the request, its caller, and the tasks before it. It records nothing. */
export class TaskReader {
  readonly content: Answer;

  constructor(
    protected readonly execution: Execution,
    protected readonly services: SkillServices,
  ) {
    this.content = answerOf(execution.record.opening);
  }

  /** The memory that a running task is charged. It is no part of the public `TaskContext`. */
  static memoryOf(task: object): Reservation {
    return (task as TaskReader).execution.record.memory!;
  }

  get id(): string {
    return this.execution.id;
  }
  get contextId(): string {
    return this.execution.record.row.contextId;
  }
  get traceId(): string {
    return this.execution.record.row.traceId;
  }
  get caller(): Caller {
    return this.execution.caller;
  }
  get message(): Message {
    return this.content.message;
  }
  get text(): string {
    return this.content.text;
  }
  get receivedAt(): Date {
    return this.content.receivedAt;
  }
  get extensions(): readonly string[] {
    return this.execution.record.turn.origin.extensions ?? [];
  }
  get timeZone(): string {
    return this.services.timeZone;
  }
  get meter(): object {
    const { record, fence } = this.execution;
    const { id, rootId, tenant, issuer, subject, agent } = record.row;
    return this.services.accounts.meterFor({
      tenant,
      issuer,
      subject,
      agent,
      task: { id, runId: rootId ?? id, fence },
    });
  }
  get signal(): AbortSignal {
    return this.execution.signal;
  }

  /** Data may show no language, so a delegating agent passes its own along. */
  get language(): Language {
    const stated = this.message.metadata?.language;
    if (stated === 'en' || stated === 'zh') return stated;
    return languageOf(
      this.text ||
        Object.values(this.content.data ?? {})
          .filter((value) => typeof value === 'string')
          .join(' '),
    );
  }

  keepAwake<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.execution.act(work);
  }

  async conversation(limit = 20, { uninterrupted = false } = {}): Promise<Task[]> {
    if (!this.message.contextId) return [];
    return this.read(() => this.services.queries.earlier(this.execution.record, this.caller, limit, { uninterrupted }));
  }

  references(): Promise<Task[]> {
    const ids = this.execution.record.turns.flatMap(({ message }) => message.referenceTaskIds ?? []);
    return this.read(() => this.services.queries.referenced(this.execution.record, this.caller, ids));
  }

  private read<Value>(query: () => Promise<Value>): Promise<Value> {
    return this.keepAwake(() => this.execution.throughOutage(query));
  }

  protected async previousResult(): Promise<Content | undefined> {
    const { row, opening } = this.execution.record;
    if (!opening.message.contextId) return undefined;
    const [task] = await this.read(() =>
      this.services.queries.earlier(this.execution.record, this.caller, 1, { skill: row.skill, state: 'completed' }),
    );
    return task && new Content(task.artifacts?.flatMap(({ parts }) => parts) ?? []);
  }
}
