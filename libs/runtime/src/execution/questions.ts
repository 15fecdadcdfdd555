import { type Answer, type AskOptions, Content, type Duration, type Output, partsOf, TaskFailure } from '#agent';
import type { Part } from '#protocol';
import type { TurnEntry } from '../log/entries.js';
import { keyOf, timeoutKey } from '../log/keys.js';
import { type Execution, halt } from './execution.js';
import type { Replay } from './replay.js';
import type { Suspension } from './suspension.js';
import { timeAfter } from './wait-kinds.js';
import type { Waits } from './waits.js';

/** The questions of one execution. One that has been answered gives its answer, and the first that has not ends the execution. */
export class Questions {
  private readonly asked = new Map<string, { digest: string; times: number }>();

  constructor(
    private readonly execution: Execution,
    private readonly replay: Replay,
    private readonly suspension: Suspension,
    private readonly waits: () => Waits,
  ) {}

  /** With `timeout`, gives undefined if that comes first. */
  async ask(question: Output, options: AskOptions & { timeout?: Duration } = {}): Promise<Answer | undefined> {
    const { replay } = this;
    const { state = 'input-required', timeout } = options;
    const parts = partsOf(question);
    const key = options.key ?? this.keyFor(parts);
    const answer = replay.answer(key);
    if (answer) {
      await replay.turnOf(answer);
      return answerOf(answer.entry);
    }
    const timer =
      timeout === undefined
        ? undefined
        : await this.waits().begin(timeoutKey(key), () => ({ kind: 'question', until: timeAfter(timeout) }));
    if (timer && replay.resolution(timer.key))
      return this.waits()
        .resolution(timer)
        .then(() => undefined);
    if (replay.isPastEnd) return halt();
    if (this.execution.undoing) throw new TaskFailure('An undo cannot ask a question', { code: 'cannot_ask' });
    replay.advance();
    const lift = this.suspension.hold({ blocks: [], question: { key, parts, state, metadata: options.metadata } });
    await (timer ? this.waits().resolution(timer) : halt());
    lift();
    return undefined;
  }

  /** The key comes from the words, so that a yes to one question is never taken for a yes to another. */
  private keyFor(parts: Part[]): string {
    const words = JSON.stringify(parts);
    const asked = this.asked.get(words) ?? { digest: keyOf(words), times: 0 };
    this.asked.set(words, asked);
    return `${asked.digest}#${++asked.times}`;
  }
}

export function answerOf({ message, at }: Pick<TurnEntry, 'message' | 'at'>): Answer {
  return Object.assign(new Content(message.parts), { message, receivedAt: new Date(at) });
}
