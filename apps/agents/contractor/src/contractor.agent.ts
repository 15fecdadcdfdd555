import { Agent, reply, Skill, type TaskContext } from 'rookery';
import {
  askForTerms,
  type Counter,
  describeOutcome,
  MAX_ROUNDS,
  Outcome,
  Proposal,
  readResponse,
  readTerms,
} from '#samples/proposals';
import { ContractorSettings } from './settings.js';

@Agent({
  name: 'contractor',
  description: 'Takes on work if the deadline is long enough, and otherwise counters',
  version: '1.0.0',
})
export class ContractorAgent {
  constructor(private readonly settings: ContractorSettings) {}

  @Skill({
    id: 'propose',
    name: 'Answer a proposal',
    description:
      'Answers a proposal of a job and its deadline in days, by accepting or with a counter-offer. 承包方答复一项提案：接受，或者还价。',
    tags: ['proposal', 'offer', 'counter-offer', '提案', '接单'],
    examples: [
      'Proposal: paint the office in 10 days',
      'Can you build a landing page in 4 days?',
      'I offer you a job: translate the manual, 12 days',
      'Will you take on a data migration within two weeks?',
      'Do you accept 6 days for the logo design?',
      '提案：10天内粉刷办公室',
      '你能在4天内做完落地页吗',
      '翻译手册，给你12天，接不接',
      '这个数据迁移的活两周内你们能接吗',
      '设计标志6天交付，你是否接受',
    ],
    effects: 'none',
    input: Proposal,
    output: Outcome,
    parse: readTerms,
    question: askForTerms,
  })
  async propose(task: TaskContext<Proposal>) {
    const outcome = await this.bargain(task);
    return reply(describeOutcome(outcome, task.language), outcome);
  }

  /** Each answer starts a new turn, which replays this loop up to the first question that has none. */
  private async bargain(context: TaskContext<Proposal>): Promise<Outcome> {
    const { task, deadline } = context.input;
    // As a step, so that a change of policy cannot alter offers that were already made.
    const least = await context.step('policy', () => this.settings.CONTRACTOR_MIN_DAYS);
    const rounds: Outcome['rounds'] = [];
    let proposed = deadline;
    while (proposed < least) {
      rounds.push({ proposed, countered: least });
      if (rounds.length === MAX_ROUNDS) return { status: 'refused', task, reason: 'too-many-rounds', rounds };
      const question = {
        en: `${proposed} days is too short for "${task}". I can do it in ${least}. Answer yes, no, or another number of days.`,
        zh: `“${task}”${proposed} 天做不完，我至少需要 ${least} 天。请回答“同意”“不同意”，或另提一个天数。`,
      }[context.language];
      const counter: Counter = { status: 'countered', task, deadline: least };
      const response = readResponse(await context.ask(reply(question, counter)));
      if (response === false) return { status: 'refused', task, reason: 'declined', rounds };
      proposed = response === true ? least : (response ?? proposed);
    }
    return { status: 'agreed', task, deadline: proposed, rounds: [...rounds, { proposed }] };
  }
}
