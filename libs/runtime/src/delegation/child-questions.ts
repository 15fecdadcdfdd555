import { type Answer, type CallOptions, Content, type Output, partsOf } from '#agent';
import { isWaiting, type WaitingState } from '#protocol';
import type { Hold } from '../execution/suspension.js';
import type { Attempt, CallRecord } from '../log/entries.js';
import { holdOn } from './child-hold.js';
import type { Child } from './child.js';
import type { Parent } from './parent.js';
import { passedOn } from './passed-on.js';

/** The questions that the child of one call asks, and the parent's answers. Both are kept in the call's record. */
export class ChildQuestions {
  private restlessChild?: Hold;
  /** The child's question that was open when it was looked at again. */
  private unanswered?: string;

  constructor(
    private readonly record: CallRecord,
    private readonly options: CallOptions,
    private readonly parent: Parent,
    private readonly save: () => void,
  ) {}

  /** Goes on from what an earlier execution recorded. */
  takeUp(): void {
    const { record } = this;
    // `onQuestion` is not called again for a question that it has answered.
    for (let turn = 1; turn <= record.answered; turn++) this.parent.replay.guard.passWithin(this.keyOfQuestion(turn));
    // Such a child may have gone on without its answer, so it is looked at again.
    if (
      isWaiting(record.state) &&
      record.restless &&
      !this.parent.replay.answer(this.keyOfQuestion(record.answered + 1))
    ) {
      [record.state, this.unanswered] = ['working', record.questionKey];
    }
  }

  /** The child has asked. */
  note(attempt: Attempt, child: Child): void {
    const { record } = this;
    const { state, said, questionKey, questionMetadata, done } = child;
    // A late answer to a question that the child gave up on must not count for its next.
    if (this.unanswered !== undefined && this.unanswered !== questionKey) record.answered++;
    this.unanswered = undefined;
    const restless = child.waitingFor.length > 0 || undefined;
    Object.assign(record, { state, parts: said, questionKey, questionMetadata, done, restless });
    this.restlessChild = restless && holdOn(attempt, child, []);
  }

  async answer(state: WaitingState): Promise<void> {
    const { record } = this;
    const turn = record.answered + 1;
    const key = this.keyOfQuestion(turn);
    const question = new Content(record.parts ?? []);
    const ask = (asked: Output): Promise<Answer> =>
      this.parent.task.ask(asked, { key, state, metadata: asked === question ? record.questionMetadata : undefined });
    const { onQuestion = ask } = this.options;
    const lift = this.restlessChild && this.parent.suspension.hold(this.restlessChild);
    const answer = await this.parent.replay.enclose(key, async () => onQuestion(question, { turn, ask })).finally(lift);
    Object.assign(record, { state: 'working', parts: undefined, answered: turn, answer: partsOf(answer) });
    record.questionMetadata = undefined;
    record.answerMetadata =
      answer instanceof Content ? passedOn((answer as Partial<Answer>).message?.metadata) : undefined;
    this.save();
    await this.parent.execution.committed();
  }

  private keyOfQuestion(turn: number): string {
    return `${this.record.key}?${turn}`;
  }
}
