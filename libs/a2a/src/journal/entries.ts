import type { TraceOrigin } from '#telemetry';
import type { FailureDetails } from '../agent/failures.js';
import type { PeerErrorKind } from '../peers/peer.js';
import type { Artifact, Message, Part } from '../protocol/model.js';
import type { TaskState } from '../protocol/states.js';

/**
 * What a task's log holds. The task is the fold of its entries, and this is their stored form: change it only in
 * ways that still read what is stored.
 */
export type Entry = TurnEntry | StatusEntry | ArtifactEntry | StepEntry | CallEntry;

/** A caller's message, which starts a turn. */
export interface TurnEntry {
  type: 'turn';
  at: string;
  state: 'submitted' | 'working';
  message: Message;
  origin: Origin;
}

/** What another replica needs of the request in order to run its turn. The token is not among it. */
export interface Origin extends TraceOrigin {
  scopes: readonly string[];
  actors: readonly string[];
  binding: string;
  hops?: number;
  deadline?: number;
  extensions?: readonly string[];
}

export interface StatusEntry {
  type: 'status';
  at: string;
  state: TaskState;
  message?: Message;
  /** The key of the question that the next turn's message answers. */
  asks?: string;
}

export interface ArtifactEntry {
  type: 'artifact';
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  checkpoint?: unknown;
}

export interface StepEntry {
  type: 'step';
  key: string;
  value?: unknown;
  /** If it added artifacts with no name, the number of the last. A run that skips the step counts on from there. */
  unnamed?: number;
}

/** The whole of a call's record, which replaces the one before it. */
export interface CallEntry {
  type: 'call';
  call: CallRecord;
}

export interface CallRecord {
  key: string;
  /** As the caller named it. */
  skill: string;
  inputDigest: string;
  state: Exclude<TaskState, 'submitted'>;
  attempts: Attempt[];
  /** How many of the child's questions have been answered. */
  answered: number;
  /** Tells the child's latest question from the one before it. */
  questionKey?: string;
  /** The answer to it, until the child has come to rest again. */
  answer?: Part[];
  /** The child's result, or its question. */
  parts?: Part[];
  error?: FailureDetails & { message: string };
}

/** One try at one target. The last attempt of a call that is not at rest is the one under way. */
export interface Attempt {
  agent: string;
  skill: string;
  version: string;
  /** The instance that it was sent to. */
  url: string;
  messageId: string;
  startedAt: string;
  endedAt?: string;
  /** The child, once known. */
  taskId?: string;
  contextId?: string;
  /** Why the attempt gave no answer. */
  failure?: AttemptFailure;
  fallback?: boolean;
}

export interface AttemptFailure {
  /**
   * The message did not get through: `unreachable`, `busy`, `refused`, or `broken` if that is not known.
   * The child gave no outcome: `timeout`, or `lost` if it could not be reached again.
   * The child ended: `failed` with a reason, `crashed` without one, `rejected`, `canceled`, or in a `loop`.
   */
  code: PeerErrorKind | 'timeout' | 'lost' | 'failed' | 'crashed' | 'rejected' | 'canceled' | 'loop';
  message: string;
  /** The child's own error code. */
  cause?: string;
}
