import { z } from 'zod';
import { Content, failureIn, joinChunks, type WaitingFor } from '#agent';
import type { AwaitedChild } from '#persistence';
import {
  type Artifact,
  isTerminal,
  type Part,
  stateOf,
  type StreamResponse,
  type TaskState,
  type TaskStatus,
} from '#protocol';
import type { AttemptFailure } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { asksCaller, waitingFor } from '../log/waiting-for.js';

/** A child's own codes that say nothing of the request, so that another try may do better. */
const CRASHES = ['internal', 'interrupted', 'attempts_exhausted', 'deadline_exceeded'];

/** A child task as its snapshots and events have shown it. */
export class Child {
  taskId?: string;
  contextId?: string;
  readonly artifacts = new Map<string, Artifact>();
  private status: TaskStatus = { state: 'TASK_STATE_SUBMITTED' };

  get state(): TaskState {
    return stateOf(this.status.state);
  }

  /** Whether it has ended, or has a question. A child that waits for an approval goes on by itself. */
  get needsParent(): boolean {
    return isTerminal(this.state) || asksCaller(this.status);
  }

  get waitingFor(): WaitingFor[] {
    return waitingFor(this.status);
  }

  /** The child as last seen, for a parent that parks until it changes. */
  get awaited(): AwaitedChild {
    return { id: this.taskId!, state: this.state, updatedAt: this.status.timestamp };
  }

  /** Its status message: a question, a reason or a closing word. */
  get said(): Part[] {
    return this.status.message?.parts ?? [];
  }

  get questionKey(): string {
    const { questionId } = this.status.message?.metadata ?? {};
    if (questionId !== undefined) return keyOf(questionId);
    return keyOf(this.status.message?.messageId, this.status.timestamp && Date.parse(this.status.timestamp));
  }

  /** The effects that a Rookery agent says it has had, beside its question. */
  get done(): string[] | undefined {
    return z.array(z.string()).safeParse(this.status.message?.metadata?.done).data;
  }

  get result(): Part[] {
    const parts = [...this.artifacts.values()].flatMap((artifact) => joinChunks(artifact.parts));
    return parts.length > 0 ? parts : this.said;
  }

  get failure(): AttemptFailure {
    const cause = failureIn(this.status)?.code;
    const message = new Content(this.said).text || `The task was ${this.state} with no reason given`;
    if (typeof cause !== 'string') return { code: this.state as 'failed' | 'rejected' | 'canceled', message };
    if (cause === 'delegation_loop') return { code: 'loop', message, cause };
    return {
      code: CRASHES.includes(cause) ? 'crashed' : (this.state as 'failed' | 'rejected' | 'canceled'),
      message,
      cause,
    };
  }

  apply(event: StreamResponse): void {
    if ('task' in event) {
      const { id, contextId, status, artifacts = [] } = event.task;
      [this.taskId, this.contextId, this.status] = [id, contextId, status];
      for (const artifact of artifacts)
        this.artifacts.set(artifact.artifactId, { ...artifact, parts: [...artifact.parts] });
    } else if ('message' in event) {
      this.contextId ??= event.message.contextId;
      this.status = { state: 'TASK_STATE_COMPLETED', message: event.message };
    } else if ('statusUpdate' in event) {
      const { taskId, contextId, status } = event.statusUpdate;
      [this.taskId, this.contextId, this.status] = [taskId, contextId, status];
    } else {
      const { taskId, contextId, artifact, append } = event.artifactUpdate;
      const whole = (append && this.artifacts.get(artifact.artifactId)) || { ...artifact, parts: [] };
      for (const part of artifact.parts) whole.parts.push(part);
      this.artifacts.set(artifact.artifactId, whole);
      [this.taskId, this.contextId] = [taskId, contextId];
    }
  }
}
