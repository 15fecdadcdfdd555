import { z } from 'zod';
import { Content, failureIn, joinChunks, type WaitingFor } from '#agent';
import type { AwaitedChild } from '#persistence';
import {
  type Artifact,
  hasContent,
  isTerminal,
  isWaiting,
  type Metadata,
  type Part,
  stateOf,
  type StreamResponse,
  type TaskState,
  type TaskStatus,
} from '#protocol';
import type { AttemptFailure } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { asksCaller, waitingFor } from '../log/waiting-for.js';
import { passedOn } from './passed-on.js';
import { WorkingMessages } from './working-messages.js';

/** A child's own codes that say nothing of the request, so that another try may do better. */
const CRASHES = ['internal', 'interrupted', 'attempts_exhausted', 'deadline_exceeded'];

const sizeOf = (parts: Part[]) => parts.reduce((size, { text }) => size + (text?.length ?? 1), 0);

/** A child task as its snapshots and events have shown it. */
export class Child {
  taskId?: string;
  contextId?: string;
  readonly artifacts = new Map<string, Artifact>();
  status: TaskStatus = { state: 'TASK_STATE_SUBMITTED' };
  /** A Rookery agent's are only progress. */
  private readonly working?: WorkingMessages;
  /** Artifacts that have had no last chunk, and those of them that may have missed one. */
  private readonly unfinished = new Set<string>();
  private readonly gapped = new Set<string>();
  private afterGap = false;

  constructor({ foreign = false } = {}) {
    if (foreign) this.working = new WorkingMessages();
  }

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
    const { parts = [] } = this.status.message ?? {};
    const mayUseEarlier = this.state === 'completed' || isWaiting(this.state);
    return this.working && mayUseEarlier && !hasContent(parts) ? this.working.parts : parts;
  }

  /** What its question says beside its parts, such as a schema or choices. */
  get questionMetadata(): Metadata | undefined {
    return passedOn(this.status.message?.metadata);
  }

  /** Whether it has completed with an answer of which a piece may have gone by while nobody listened. */
  get mayBeCut(): boolean {
    if (!this.working || this.state !== 'completed') return false;
    if (this.gapped.size > 0) return true;
    return this.working.gapped && !this.hasArtifacts && !hasContent(this.status.message?.parts);
  }

  get hasArtifacts(): boolean {
    return [...this.artifacts.values()].some(({ parts }) => hasContent(parts));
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
    return this.hasArtifacts || !hasContent(this.said) ? parts : this.said;
  }

  get failure(): AttemptFailure {
    const cause = failureIn(this.status)?.code;
    const message = new Content(this.said).text || `The task was ${this.state} with no reason given`;
    const ending = this.state as 'failed' | 'rejected' | 'canceled';
    if (typeof cause !== 'string') return { code: ending, message };
    if (cause === 'delegation_loop') return { code: 'loop', message, cause };
    return { code: CRASHES.includes(cause) ? 'crashed' : ending, message, cause };
  }

  /** Says that the next event is a new look at the task, and that others may have gone by since the last. */
  reattach(): void {
    this.afterGap = true;
  }

  apply(event: StreamResponse): void {
    // What led up to a question is no part of what follows its answer.
    if (isWaiting(this.state)) this.working?.clear();
    if (this.working) this.noteGaps(event);
    if ('task' in event) {
      const { id, contextId, status, artifacts = [] } = event.task;
      [this.taskId, this.contextId, this.status] = [id, contextId, status];
      for (const artifact of artifacts)
        this.artifacts.set(artifact.artifactId, { ...artifact, parts: [...artifact.parts] });
      this.working?.catchUp(event.task, this.afterGap);
    } else if ('message' in event) {
      this.contextId ??= event.message.contextId;
      this.status = { state: 'TASK_STATE_COMPLETED', message: event.message };
    } else if ('statusUpdate' in event) {
      const { taskId, contextId, status } = event.statusUpdate;
      [this.taskId, this.contextId, this.status] = [taskId, contextId, status];
      this.working?.add(status.message);
    } else {
      const { taskId, contextId, artifact, append } = event.artifactUpdate;
      const whole = (append && this.artifacts.get(artifact.artifactId)) || { ...artifact, parts: [] };
      for (const part of artifact.parts) whole.parts.push(part);
      this.artifacts.set(artifact.artifactId, whole);
      [this.taskId, this.contextId] = [taskId, contextId];
    }
    this.afterGap = false;
  }

  private noteGaps(event: StreamResponse): void {
    if ('task' in event) {
      if (this.afterGap) for (const id of this.unfinished) this.gapped.add(id);
      for (const { artifactId, parts } of event.task.artifacts ?? []) {
        // A store that keeps only an artifact's latest chunk has lost the rest.
        const isWhole = sizeOf(parts) >= sizeOf(this.artifacts.get(artifactId)?.parts ?? []);
        if (isWhole) this.gapped.delete(artifactId);
      }
    } else if ('artifactUpdate' in event) {
      const { artifact, append, lastChunk } = event.artifactUpdate;
      if (!append) this.gapped.delete(artifact.artifactId);
      if (lastChunk) this.unfinished.delete(artifact.artifactId);
      else this.unfinished.add(artifact.artifactId);
    }
  }
}
