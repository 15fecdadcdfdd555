import {
  type Answer,
  type ApprovalDecision,
  type ApprovalOptions,
  type ArtifactOptions,
  type AskOptions,
  type Callback,
  type CallbackOptions,
  type CallOptions,
  type CallResult,
  type Chunk,
  Content,
  type Duration,
  type Jsonified,
  type Output,
  partsOf,
  type SkillDefinition,
  type StepOptions,
  type TaskContext,
  TaskFailure,
} from '#agent';
import { copyJson, type Metadata, type Part } from '#protocol';
import { inSpan, type Span, type SpanAttributes } from '#telemetry';
import type { HostedAgent } from '../agents/hosted-agent.js';
import { Calls } from '../delegation/calls.js';
import { Artifacts } from '../execution/artifacts.js';
import { type Execution, halt } from '../execution/execution.js';
import { Questions } from '../execution/questions.js';
import { Replay } from '../execution/replay.js';
import { retrying } from '../execution/step-retry.js';
import { Steps } from '../execution/steps.js';
import { type Slot, Suspension } from '../execution/suspension.js';
import { undoKey, Undos } from '../execution/undos.js';
import { approval, callback, sleep } from '../execution/wait-kinds.js';
import { Waits } from '../execution/waits.js';
import { needsPreparing, prepare } from '../input/preparation.js';
import type { StatusEntry } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { statusEntry } from '../log/status.js';
import { asTask } from './current-task.js';
import { SkillFiles } from './skill-files.js';
import type { SkillServices } from './skill-services.js';
import { TaskReader } from './task-reader.js';

/** The `TaskContext` of one execution. Whatever an earlier execution recorded is given back instead of being done again. */
export class SkillContext extends TaskReader implements TaskContext<unknown> {
  input: unknown;
  inferred: readonly string[] = [];
  /** Made by the first call. */
  calls?: Calls;

  private readonly replay: Replay;
  private readonly artifacts: Artifacts;
  private readonly steps: Steps;
  private readonly questions: Questions;
  private readonly suspension: Suspension;
  private readonly undos: Undos;
  private knownWaits?: Waits;
  private knownFiles?: SkillFiles;
  private closing?: Part[];
  /** The progress that earlier executions reported and this one has not passed yet. */
  private readonly reported = new Map<string, number>();

  constructor(
    execution: Execution,
    private readonly agent: HostedAgent,
    private readonly skill: SkillDefinition,
    services: SkillServices,
    slot: Slot,
  ) {
    super(execution, services);
    this.replay = new Replay(execution, services.replayPatienceMs, execution.undoing || agent.needsAsyncContext);
    this.artifacts = new Artifacts(execution, this.replay);
    this.steps = new Steps(execution, this.replay, this.artifacts, skill.effects !== 'none');
    const mayRerun = (skill.effects ?? 'unknown') !== 'unknown';
    const mayPark = mayRerun && !execution.record.row.hidden && !execution.undoing;
    this.suspension = new Suspension(execution, slot, mayPark, () => this.language);
    this.undos = new Undos(execution, mayRerun);
    this.questions = new Questions(execution, this.replay, this.suspension, () => this.waits);
    for (const { parts } of execution.record.reports) {
      const report = JSON.stringify(parts);
      this.reported.set(report, (this.reported.get(report) ?? 0) + 1);
    }
  }

  get files(): SkillFiles {
    return (this.knownFiles ??= new SkillFiles(this, this.execution, this.replay, this.services.files));
  }

  /** Runs the skill, and gives the status with which it completed. */
  perform(): Promise<StatusEntry> {
    return needsPreparing(this.skill, this.message) ? this.prepare().then(() => this.begin()) : this.begin();
  }

  private async prepare(): Promise<void> {
    ({ input: this.input, inferred: this.inferred } = await prepare(this, this.skill, {
      agent: this.agent,
      extractor: this.services.extractor,
      request: this.content,
      record: this.execution.record,
      ask: (question, options) => this.questions.ask(question, options) as Promise<Answer>,
      previousResult: () => this.previousResult(),
    }));
  }

  private begin(): Promise<StatusEntry> {
    const { execution, agent, skill } = this;
    const follows = execution.suspected || (agent.needsAsyncContext && agent.isAsync(skill));
    const run = () => asTask(execution.record.row, follows, () => this.run());
    return skill.concurrency && !execution.undoing
      ? this.services.limits.within(execution, skill.concurrency, this.input, run)
      : run();
  }

  private async run(): Promise<StatusEntry> {
    const output = (await this.skill.run(this)) as Output | AsyncIterable<Output> | undefined;
    if (this.execution.ended) return halt();
    if (isStream(output)) await this.stream(() => output, { id: 'result' });
    else if (output !== undefined && this.skill.answers === 'message') this.closeWith(output);
    else if (output !== undefined) this.artifacts.emit(output, { id: 'result' });
    return statusEntry(this.execution.record.row, 'completed', this.closing);
  }

  step<Result>(
    key: string,
    work: (idempotencyKey: string) => Result | Promise<Result>,
    options: StepOptions<Jsonified<Result>> = {},
  ): Promise<Jsonified<Result>> {
    const { record } = this.execution;
    const { retry, undo } = options as StepOptions;
    const idempotencyKey = () => keyOf(record.keyScope, key);
    const traced = () => this.span('step', { 'rookery.step': key }, () => work(idempotencyKey()));
    const once = () => this.steps.take(key, traced, options as StepOptions);
    const take = async (): Promise<unknown> => {
      if (undo)
        this.undos.add(key, this.replay.enclosingKeys, () => undo(copyJson(record.steps.get(key)), idempotencyKey()));
      return retry ? retrying(once, retry, (tries, pauseMs) => sleep(this.waits, `${key}#${tries}`, pauseMs)) : once();
    };
    return awaitableLater((retry || undo ? take() : once()) as Promise<Jsonified<Result>>);
  }

  call<Data>(skill: string, input: Output, options: CallOptions<Data> = {}): Promise<CallResult<Data>> {
    const call = async (): Promise<CallResult> => {
      if (options.key !== undefined) this.steps.claim(options.key);
      this.calls ??= new Calls(
        {
          execution: this.execution,
          task: this,
          artifacts: this.artifacts,
          replay: this.replay,
          suspension: this.suspension,
        },
        this.services.delegator,
        this.undos,
      );
      return this.calls.call(skill, partsOf(input), options as CallOptions);
    };
    return awaitableLater(call() as Promise<CallResult<Data>>);
  }

  async mayBegin(key: string): Promise<void> {
    await this.replay.clearance(key);
  }

  async ask(question: Output, options?: AskOptions & { timeout?: Duration }): Promise<Answer> {
    if ((this.skill.effects ?? 'unknown') === 'unknown') {
      const reason = `The skill "${this.skill.id}" cannot wait for an answer: that runs it again from the top, so it must declare its effects as "none" or "keyed"`;
      throw new TaskFailure(reason, { code: 'cannot_ask' });
    }
    return this.questions.ask(question, options) as Promise<Answer>;
  }

  sleep(key: string, until: Duration | Date): Promise<void> {
    return this.wait(key, 'a time', () => sleep(this.waits, key, until));
  }

  callback<Payload>(key: string, options: CallbackOptions<Payload> = {}): Promise<Callback<Payload>> {
    const urlOf = (token: string) => this.services.addresses.callbackUrlOf(this.agent.name, token);
    return this.wait(key, 'a callback', () => callback(this.waits, key, options, urlOf));
  }

  approval(key: string, options: ApprovalOptions): Promise<ApprovalDecision> {
    return this.wait(key, 'an approval', () => approval(this.waits, this.execution.record, key, options));
  }

  /** Takes one try at the undo of a step or call, and gives what it threw, if anything. */
  undo(key: string): Promise<{ thrown: unknown } | undefined> {
    const undo = () => this.undos.run(key, this.services);
    return this.steps.undo(undoKey(key), () => this.span('undo', { 'rookery.step': key }, undo));
  }

  async progress(status?: Output): Promise<void> {
    if (this.execution.ended) return halt();
    const parts = status === undefined ? undefined : partsOf(status);
    const report = JSON.stringify(parts);
    const repeats = this.reported.get(report) ?? 0;
    if (repeats > 0) this.reported.set(report, repeats - 1);
    else this.execution.write(statusEntry(this.execution.record.row, 'working', parts));
    await this.execution.paced();
  }

  async emit(output: Output, about?: ArtifactOptions): Promise<void> {
    if (!this.execution.ended) this.artifacts.emit(output, about);
    await this.execution.paced();
  }

  stream<Checkpoint>(
    produce: (checkpoint: Checkpoint | undefined) => AsyncIterable<Output | Chunk<Checkpoint>>,
    about?: ArtifactOptions,
  ): Promise<Content> {
    return awaitableLater(this.artifacts.stream(produce, about));
  }

  closeWith(message: Output): void {
    this.closing = partsOf(message);
  }

  audit(action: string, detail?: Metadata): void {
    if (!this.replay.isPastEnd) this.execution.log.audit(action, detail);
  }

  span<Result>(
    name: string,
    attributes: SpanAttributes,
    work: (span: Span) => Result | Promise<Result>,
  ): Promise<Result> {
    return inSpan(this.execution.trace, name, attributes, work);
  }

  private get waits(): Waits {
    return (this.knownWaits ??= new Waits(this.execution, this.replay, this.suspension, this.services.waits));
  }

  private wait<Outcome>(key: string, what: string, wait: () => Promise<Outcome>): Promise<Outcome> {
    const checked = async (): Promise<Outcome> => {
      if (!this.replay.isPastEnd) this.suspension.assertMayWait(what);
      this.steps.claim(key);
      return wait();
    };
    return awaitableLater(checked());
  }
}

/** A skill may start several steps and await them in turn. One that fails before its turn must not end the process. */
function awaitableLater<Result>(promise: Promise<Result>): Promise<Result> {
  promise.catch(() => {});
  return promise;
}

function isStream(output: unknown): output is AsyncIterable<Output> {
  return typeof output === 'object' && output !== null && Symbol.asyncIterator in output;
}
