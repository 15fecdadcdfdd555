import { AsyncLocalStorage } from 'node:async_hooks';
import type { LanguageModelV3Prompt } from '@ai-sdk/provider';
import type { Answer } from '../contract/answer.js';
import type { DurableTask } from '../contract/durable-task.js';

/** A turn's place: the loop that it is in, and its round there. */
export interface Turn {
  key: string;
  loop: string;
  round: number;
}

const known = new WeakMap<DurableTask, LoopKeys>();
const runningTool = new AsyncLocalStorage<{ keys: LoopKeys; key: string }>();

/**
 * Names the steps of loops that another framework runs, the same in every execution. A prompt cannot name its step,
 * since it may hold the time. So a turn that answers tool calls follows the turn that made them, whatever runs beside
 * it, and any other begins the next loop: `KEY/LOOP/ROUND`, and `KEY/LOOP/ROUND/CALL` for a tool.
 */
export class LoopKeys {
  private readonly counts = new Map<string, number>();
  private readonly calls = new Map<string, { turn: Turn; place: number }>();

  static of(task: DurableTask): LoopKeys {
    if (!known.has(task)) known.set(task, new LoopKeys());
    return known.get(task)!;
  }

  nextTurn(name: string, prompt: LanguageModelV3Prompt): Turn {
    // A rerun skips a recorded tool with the turns within it, so those are counted apart.
    const tool = runningTool.getStore();
    const scope = tool?.keys === this ? `${tool.key}/${name}` : name;
    const last = prompt.at(-1);
    const result = last?.role === 'tool' ? last.content.find((part) => part.type === 'tool-result') : undefined;
    const before = result && this.calls.get(result.toolCallId)?.turn;
    const { loop, round } = before ?? { loop: `${scope}/${this.count(scope)}`, round: 0 };
    const key = `${loop}/${round + 1}`;
    const repeat = this.count(`turn ${key}`);
    return { key: repeat > 1 ? `${key}#${repeat}` : key, loop, round: round + 1 };
  }

  /** Notes an answer's tool calls. One whose id the server has given before in this task gets a new id. */
  register(turn: Turn, answer: Answer): Answer {
    const calls = answer.content.filter((part) => part.type === 'tool-call').filter((call) => !call.providerExecuted);
    for (const [index, call] of calls.entries()) {
      const place = index + 1;
      const isTaken = (owner = this.calls.get(call.toolCallId)) =>
        owner && (owner.turn !== turn || owner.place !== place);
      for (let suffix = this.calls.size, id = call.toolCallId; isTaken(); suffix++) call.toolCallId = `${id}_${suffix}`;
      this.calls.set(call.toolCallId, { turn, place });
    }
    return answer;
  }

  /** Unset for a call that no durable model made. */
  ofTool(toolCallId: string): string | undefined {
    const call = this.calls.get(toolCallId);
    return call && `${call.turn.key}/${call.place}`;
  }

  withinTool<Result>(key: string, work: () => Result): Result {
    return runningTool.run({ keys: this, key }, work);
  }

  private count(name: string): number {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
    return this.counts.get(name)!;
  }
}
