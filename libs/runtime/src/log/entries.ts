import type { Effects, FailureDetails, WaitingFor } from '#agent';
import type { Artifact, Message, Metadata, Part, TaskState } from '#protocol';
import type { PeerErrorKind } from '#registry';
import type { TraceOrigin } from '#telemetry';

/** What a task's log holds. The task is the fold of its entries, and this is their stored form. */
export type Entry =
  TurnEntry | StatusEntry | ArtifactEntry | ReplayEntry | InheritedEntry | ParkedEntry | WokeEntry | UndoEntry;

/** The entries from which a rerun learns what has happened already. Callers never see them. */
export type ReplayEntry =
  StepStartedEntry | StepEntry | StepFailedEntry | CallEntry | AnswerEntry | CaughtEntry | WaitEntry | ResolvedEntry;

/**
 * The format in which each type of entry first appeared. A replica leaves a log with a type that it does not know to
 * newer code, so any change that older code would misread must be a new type, with the next format.
 */
export const ENTRY_FORMATS: Record<Entry['type'], number> = {
  turn: 1,
  status: 1,
  artifact: 1,
  step: 1,
  call: 1,
  'step-started': 2,
  'step-failed': 2,
  answer: 2,
  caught: 2,
  inherited: 2,
  wait: 2,
  resolved: 2,
  parked: 2,
  woke: 2,
  undo: 2,
};

export const LOG_FORMAT = Math.max(...Object.values(ENTRY_FORMATS));

/** A caller's message, which starts a turn. */
export interface TurnEntry {
  type: 'turn';
  at: string;
  state: 'submitted' | 'working';
  message: Message;
  origin: Origin;
  /** On a first turn: the format that the task began in. Unset for 1. */
  format?: number;
  /** On a first turn: the task's idempotency keys come from this message, and not from the task's id. */
  keysByMessage?: true;
  /** The replica that accepted the message lacked the skill, so the one that runs it checks the caller's scopes. */
  unchecked?: true;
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
  /** How much of the time since the last status was downtime, and so not work. */
  idleMs?: number;
}

export interface ArtifactEntry {
  type: 'artifact';
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  checkpoint?: unknown;
}

export interface StepIdentity {
  key: string;
  /** When this try began, and when it ended. Only shown, and unset in older logs. */
  startedAt?: string;
  at?: string;
  /** The step or stream in whose work it was taken. A rerun that skips the one does not reach the other. */
  within?: string;
  /** Set if the step can change the world outside the task. */
  effect?: true;
  /** Set if the skill gave it an undo. */
  undo?: true;
}

/** A step with an effect has begun. It is written first if the step has an undo, and else if it does not end at once. */
export interface StepStartedEntry extends StepIdentity {
  type: 'step-started';
}

export interface StepEntry extends StepIdentity {
  type: 'step';
  value?: unknown;
  /** If it added artifacts with no name, the number of the last. An execution that skips the step counts on from there. */
  unnamed?: number;
}

/** One try at a step or stream threw. The skill may try the same key again. */
export interface StepFailedEntry extends StepIdentity {
  type: 'step-failed';
  error: StoredError;
  unnamed?: number;
}

export interface StoredError {
  /** The names of an `Error`'s classes, its own first. Unset for any other value that was thrown. */
  classes?: string[];
  /** An `Error`'s fields, or else the value itself. */
  value?: unknown;
  cause?: StoredError;
}

/** The skill went on after the failures of these steps and calls, so a retry must meet them again. */
export interface CaughtEntry {
  type: 'caught';
  keys: string[];
}

/** The answer to a question. A task derives it from a turn, and stores it only for a retry to inherit. */
export interface AnswerEntry {
  type: 'answer';
  key: string;
  at: string;
  message: Message;
}

/** The skill has begun to wait. */
export interface WaitEntry {
  type: 'wait';
  key: string;
  kind: WaitingFor['kind'];
  at?: string;
  until?: string;
  /** Its row in `waits`, for a callback or an approval. */
  id?: string;
  /** The secret in a callback's URL. */
  token?: string;
}

/** The outcome of a wait. */
export interface ResolvedEntry {
  type: 'resolved';
  key: string;
  at: string;
  /** What was posted or decided. Unset if the time came first. */
  event?: { value: unknown };
}

/** The execution has ended with nothing to do but wait. */
export interface ParkedEntry {
  type: 'parked';
  at: string;
  wakeAt?: string;
}

export interface WokeEntry {
  type: 'woke';
  at: string;
}

/** How far the undoing of an ended task has come. Each undo is recorded as a step. */
export interface UndoEntry {
  type: 'undo';
  state: 'running' | 'done' | 'failed';
}

/** What a retry takes over from the task before it. */
export interface InheritedEntry {
  type: 'inherited';
  from: string;
  /** What that task's idempotency keys were made from. */
  keyScope: string;
  entries: ReplayEntry[];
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
  within?: string;
  /** In a retry: the earlier task's attempt whose child may have acted, and which this call carries on with. */
  resumes?: Attempt;
  state: Exclude<TaskState, 'submitted'>;
  attempts: Attempt[];
  /** How many of the child's questions have been answered. */
  answered: number;
  /** Tells the child's latest question from the one before it. */
  questionKey?: string;
  /** The answer to it, until the child has come to rest again. */
  answer?: Part[];
  answerMetadata?: Metadata;
  questionMetadata?: Metadata;
  /** The child's result, or its question. */
  parts?: Part[];
  /** The effects that the child had had when it last asked. */
  done?: string[];
  /** Set if the child waits for more than its answer, and so may go on without one. */
  restless?: true;
  undo?: true;
  error?: FailureDetails & { message: string };
}

/** One try at one target. The last attempt of a call that is not at rest is the one under way. */
export interface Attempt {
  agent: string;
  skill: string;
  version: string;
  /** As the target declared them then. Log format 1 lacks this and `foreign`. */
  effects?: Effects;
  foreign?: true;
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
  /** It follows the child of an earlier task. */
  reattached?: true;
  /** The child that its own child retries. */
  retryOf?: string;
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
