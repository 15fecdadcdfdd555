import { Injectable } from '@nestjs/common';
import { Content, failureIn, NOT_CONFIRMED, type TaskContext } from '#agent';
import type { PreviousTurn } from '#routing';
import { type TaskRecord, TaskService } from '#runtime';
import { ORCHESTRATOR } from '../names.js';
import { type Decision, RunRecord } from '../run-state/run-record.js';

type Task = TaskContext<unknown>;

/** A rejected request or a word of thanks in between does not end a conversation's subject. */
const TURNS_BACK = 3;
const NOT_SERVED = ['no_suitable_agent', 'missing_scope', NOT_CONFIRMED];

/** What a run takes from the caller's earlier ones. */
@Injectable()
export class EarlierRuns {
  constructor(private readonly tasks: TaskService) {}

  /** The last turn that was served, and the conversations that agents began for this one. */
  async inConversation(task: Task): Promise<{ previous?: PreviousTurn } & Pick<Decision, 'contexts'>> {
    if (!task.message.contextId) return {};
    for (const { id } of (await task.conversation(TURNS_BACK)).reverse()) {
      const record = await this.read(task, id);
      const recorded = new RunRecord(record.steps, record.calls);
      const { selected = [], contexts } = recorded.decision ?? {};
      // An agent that refused a detail, such as a past date, is still the one to hear the correction.
      const code = record.state === 'rejected' ? failureIn(record.status)?.code : undefined;
      if (selected.length === 0 || (code && NOT_SERVED.includes(code))) continue;
      const begun = selected.flatMap(({ id }) => {
        const { agent, contextId } = recorded.calls.get(id)?.attempts.at(-1) ?? {};
        return agent && contextId && contextId !== task.contextId ? [[agent, contextId] as const] : [];
      });
      // A lone intent's text has what that turn took from the one before it.
      const text = (selected.length === 1 && selected[0]?.text) || new Content(record.history[0]?.parts ?? []).text;
      return {
        previous: { text, skills: selected },
        contexts: { ...contexts, ...Object.fromEntries(begun) },
      };
    }
    return {};
  }

  private read({ caller }: Task, id: string): Promise<TaskRecord> {
    return this.tasks.read({ agent: ORCHESTRATOR, caller, binding: 'api', header: () => undefined }, id);
  }
}
