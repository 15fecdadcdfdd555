import type { Content, TaskContext } from '#agent';

/** The part of a skill's `TaskContext` that this library uses. */
export interface DurableTask extends Pick<
  TaskContext,
  'signal' | 'files' | 'language' | 'approval' | 'progress' | 'conversation'
> {
  step(key: string, work: (idempotencyKey: string) => unknown, options?: { effects?: 'none' }): Promise<unknown>;
  call(skill: string, input: string | object, options: { key: string }): Promise<{ text: string; data: unknown }>;
  ask(question: object, options: { key: string }): Promise<Content>;
}
