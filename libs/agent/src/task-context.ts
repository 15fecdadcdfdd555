import type { Caller } from '#auth';
import type { Message, Metadata, Task } from '#protocol';
import type { Span, SpanAttributes } from '#telemetry';
import type { Content, Output } from './content.js';
import type { Duration } from './duration.js';
import type { TaskFiles } from './files.js';
import type { Jsonified } from './json.js';
import type { Language } from './language/language.js';
import type { ApprovalDecision, ApprovalOptions, Callback, CallbackOptions } from './waits.js';

/**
 * A skill's view of its task.
 *
 * After a crash or an answer, a skill runs again from the top, on any replica. What it did through this interface
 * is recorded, and gives the recorded result instead of happening twice.
 */
export interface TaskContext<Input = undefined> {
  readonly id: string;
  readonly contextId: string;
  readonly traceId: string;
  readonly caller: Caller;
  /** The skill's `input`, complete and validated. */
  readonly input: Input;
  /** The fields of `input` that rest on the chat model's word. Have them confirmed before an act that matters. */
  readonly inferred: readonly string[];
  /** The message that started the task, and its parts. */
  readonly message: Message;
  readonly content: Content;
  readonly text: string;
  readonly language: Language;
  /** When that message arrived. Unlike the clock, it is the same in every execution. */
  readonly receivedAt: Date;
  /** Where "today" is read: the `TIME_ZONE` setting. */
  readonly timeZone: string;
  /** The agent's extensions that the caller activated. */
  readonly extensions: readonly string[];
  /** Aborts when the execution ends: canceled, out of time, waiting for an answer, or taken over by another replica. */
  readonly signal: AbortSignal;
  /** Stores and reads files of any size. */
  readonly files: TaskFiles;

  /**
   * Runs `work` and records its result, or its error, as JSON. Every execution gets that outcome from the record. `work` gets
   * an idempotency key that is the same in every execution, and in a retry of the task.
   *
   * @example
   * const receipt = await task.step('pay', (key) => bank.pay(order, { idempotencyKey: key }));
   */
  step<Result>(
    key: string,
    work: (idempotencyKey: string) => Result | Promise<Result>,
    options?: StepOptions<NoInfer<Jsonified<Result>>>,
  ): Promise<Jsonified<Result>>;

  /**
   * Delegates to `skill` or `agent/skill`. The child's questions go to this task's caller.
   * @throws CallFailure unless the child completes.
   *
   * @example
   * const { data } = await task.call<{ words: number }>('count_words', { text: task.text });
   */
  call<Data = unknown>(skill: string, input: Output, options?: CallOptions<NoInfer<Data>>): Promise<CallResult<Data>>;

  /**
   * Asks the caller. The execution ends here, and in the next one this call returns the answer. Because the code above it
   * runs again, the skill must declare `effects` as `none` or `keyed`.
   *
   * @example
   * const answer = await task.ask('Refund 40?');
   * if (!readYesOrNo(answer.text)) return 'Nothing was refunded';
   */
  ask(question: Output, options?: AskOptions): Promise<Answer>;
  /** Gives undefined if no answer comes in time. */
  ask(question: Output, options: AskOptions & { timeout: Duration }): Promise<Answer | undefined>;

  /**
   * Waits for a time, or until one. Like every wait, it holds no process: once nothing else is at work the execution
   * ends, and the next one goes on from here. Work beside a wait belongs in a step, or it is cut off.
   *
   * @example
   * await task.sleep('cool-off', '1h');
   */
  sleep(key: string, until: Duration | Date): Promise<void>;

  /**
   * Makes a URL at which another system can resume the task.
   *
   * @example
   * const settled = await task.callback('settled', { schema: Settlement, timeout: '3d' });
   * await task.step('pay', (key) => bank.pay(order, key, settled.url));
   * const settlement = await settled.wait();
   */
  callback<Payload = unknown>(key: string, options?: CallbackOptions<Payload>): Promise<Callback<Payload>>;

  /**
   * Waits for someone other than the task's owner to decide.
   *
   * @example
   * const { outcome } = await task.approval('manager', { text: 'Pay 400?', scope: 'claims:approve', timeout: '2d' });
   */
  approval(key: string, options: ApprovalOptions): Promise<ApprovalDecision>;

  /** Keeps the task from parking while `work` runs. Unlike a step, it is not recorded and runs in every execution. */
  keepAwake<Result>(work: () => Promise<Result>): Promise<Result>;

  /** Tells the caller how the work is going. */
  progress(status?: Output): Promise<void>;

  /**
   * Adds a whole artifact. What a skill returns is added in this way too.
   *
   * @example
   * await task.emit(file(pdf, { mediaType: 'application/pdf' }), { name: 'receipt' });
   */
  emit(output: Output, about?: ArtifactOptions): Promise<void>;

  /**
   * Streams an artifact, and returns all of it. A rerun skips a finished stream. It continues an unfinished one
   * if the last stored chunk has a checkpoint, and otherwise replaces it.
   *
   * @example
   * await task.stream<number>(async function* (from = 0) {
   *   for (let page = from; page < 10; page++) yield new Chunk(await read(page), { checkpoint: page + 1 });
   * });
   */
  stream<Checkpoint = never>(
    produce: (checkpoint: Checkpoint | undefined) => AsyncIterable<Output | Chunk<Checkpoint>>,
    about?: ArtifactOptions,
  ): Promise<Content>;

  /** Sets the status message with which the task will complete. */
  closeWith(message: Output): void;

  /**
   * The caller's earlier tasks with this agent in this conversation: the latest `limit` (20), oldest first.
   * `uninterrupted` leaves out those from before the caller last turned to another agent, for words such as "that".
   */
  conversation(limit?: number, options?: { uninterrupted?: boolean }): Promise<Task[]>;

  /** The tasks that the message names in `referenceTaskIds`, as far as the caller may see them. */
  references(): Promise<Task[]>;

  /**
   * Resolves when a step or call with this key need not wait for a rerun to pass the recorded ones. Await it before
   * taking a slot of your own limit on parallel work, or new work could hold every slot that recorded work needs.
   */
  mayBegin(key: string): Promise<void>;

  /** Adds an audit row to the task's next commit. Give names and digests, never content. */
  audit(action: string, detail?: Metadata): void;

  /**
   * Shows `work` in the task's trace, if that is sampled. Unlike a step, it is not recorded and runs in every execution.
   *
   * @example
   * const rows = await task.span('search', { index: 'orders' }, () => index.search(task.text));
   */
  span<Result>(
    name: string,
    attributes: SpanAttributes,
    work: (span: Span) => Result | Promise<Result>,
  ): Promise<Result>;
}

export interface StepOptions<Result = unknown> {
  /** `none` goes on without waiting for the commit. The result is still durable before any later effect begins. */
  effects?: 'none';
  /** Tries in all, and the first pause (1 s), which doubles up to an hour. A `TaskRejection` is not tried again. */
  retry?: { attempts: number; backoff?: Duration };
  /**
   * Reverses the step if the task fails, is canceled or runs out of time. It also runs for a step that threw or was
   * cut off, since that may have acted, and then `result` is undefined. `key` is the step's idempotency key.
   */
  undo?: (result: Result | undefined, key: string) => unknown;
}

export interface AskOptions {
  /** By default an answer belongs to the question's exact words. Give a key if those differ between executions. */
  key?: string;
  state?: 'input-required' | 'auth-required';
  /** For the question's message, such as a schema or choices. A parent that passes the question on keeps it. */
  metadata?: Metadata;
}

/** A caller's message in answer to `task.ask`. */
export interface Answer extends Content {
  readonly message: Message;
  readonly receivedAt: Date;
}

export interface ArtifactOptions {
  /** Defaults to the name, and then to the artifact's place among the task's. */
  id?: string;
  name?: string;
  description?: string;
  metadata?: Metadata;
}

/** A piece of a streamed artifact, with the place to continue from once it is stored. */
export class Chunk<Checkpoint = never> {
  constructor(
    readonly output: Output,
    readonly mark: { checkpoint?: Checkpoint; last?: boolean },
  ) {}
}

export interface CallOptions<Data = unknown> {
  /** Names the step. Defaults to a key made of the skill and the input. */
  key?: string;
  /** A semver range. */
  version?: string;
  timeoutMs?: number;
  /** With `retry` given, a child that failed is tried again too, if its skill has no effects. */
  retry?: { attempts?: number; backoffMs?: number };
  /** Skills to try, in order, before the stand-ins that the registry declares. */
  fallback?: string[];
  /** Passes the child's artifacts and progress on to this task's caller as they arrive. */
  relay?: boolean;
  /**
   * Answers the child's questions, each once: the answer is recorded. `ask` puts a question to this task's own caller,
   * which is all that happens by default.
   */
  onQuestion?: (
    question: Content,
    exchange: { turn: number; ask: (question: Output) => Promise<Answer> },
  ) => Output | Promise<Output>;
  /** Called when the call stops being work, as when its child waits. Give up a slot of your own limit on calls then. */
  onIdle?: () => void;
  /** The conversation to continue at the child. A Rookery agent gets this task's by default. */
  contextId?: string;
  /** Added to the metadata of the message that starts the child. It must be the same in every execution. */
  metadata?: Metadata;
  /** Like a step's. It runs if the child completed, or if nobody knows how it ended. A child that fails undoes its own. */
  undo?: (result: CallResult<Data> | undefined) => unknown;
}

/** The child's artifacts, or its closing message if it has none. */
export interface CallResult<Data = unknown> extends Content<Data> {
  readonly agent: string;
  readonly skill: string;
  /** Unset when the child answered with a bare message. */
  readonly taskId?: string;
  readonly contextId?: string;
}
