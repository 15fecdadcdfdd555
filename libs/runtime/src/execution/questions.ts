import { type Answer, type AskOptions, Content, type Output, partsOf } from '#agent';
import type { Part } from '#protocol';
import { effectsOf } from '../log/effects-summary.js';
import type { TurnEntry } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { statusEntry } from '../log/status.js';
import type { Execution } from './execution.js';
import type { Replay } from './replay.js';

/** The questions of one execution. One that has been answered gives its answer, and the first that has not ends the execution. */
export class Questions {
  private readonly asked = new Map<string, { digest: string; times: number }>();

  constructor(
    private readonly execution: Execution,
    private readonly replay: Replay,
  ) {}

  async ask(question: Output, { key, state = 'input-required' }: AskOptions = {}): Promise<Answer> {
    const { record } = this.execution;
    const parts = partsOf(question);
    const asks = key ?? this.keyFor(parts);
    const answer = this.replay.answer(asks);
    if (answer) {
      await this.replay.turnOf(answer);
      return answerOf(answer.entry);
    }
    this.replay.advance();
    return this.execution.suspend(() => {
      // A bare message cannot wait, so its question is all that it says.
      if (record.row.hidden) return statusEntry(record.row, 'completed', parts);
      // A caller that cancels now can then tell its own caller what was done.
      const { done } = effectsOf(record);
      return { ...statusEntry(record.row, state, parts, done.length > 0 ? { done } : undefined), asks };
    });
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
