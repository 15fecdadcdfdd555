import { Agent, reply, Skill, type TaskContext, TaskFailure } from 'rookery';
import { askForTerms, Counter, describeOutcome, MAX_ROUNDS, Outcome, readTerms, Terms } from '#samples/proposals';

@Agent({
  name: 'requester',
  description: "Negotiates a deadline with a contractor on the user's behalf",
  version: '1.0.0',
  calls: ['propose'],
})
export class RequesterAgent {
  @Skill({
    id: 'negotiate',
    name: 'Negotiate a deadline',
    description:
      'Negotiates with the contractor over how many days a task may take, up to a limit that you set. 代表用户与承包商协商、谈判任务的工期。',
    tags: ['negotiate', 'negotiation', 'deadline', 'contractor', '协商', '谈判', '工期', '承包商'],
    examples: [
      'Negotiate with the contractor to build a website in 5 days',
      'Negotiate a deadline for the security audit: 3 days, at most 8',
      'Ask the contractor to repair the roof within 4 days, no more than 6 days',
      'Bargain for a mobile app in two weeks',
      'I need the report done in 2 days, please negotiate it for me',
      'Get the contractor to agree on a schedule for the kitchen',
      '帮我和承包商协商，5天内做完官网',
      '跟乙方谈一下安全审计的工期，希望3天，最多8天',
      '让承包商4天内修好屋顶，不超过6天',
      '去谈判一下开发小程序的期限，两周',
      '替我商量装修厨房的交付时间',
    ],
    effects: 'none',
    input: Terms,
    output: Outcome,
    parse: readTerms,
    question: askForTerms,
  })
  async negotiate(task: TaskContext<Terms>) {
    const { maxDeadline = Infinity, ...proposal } = task.input;
    const { data } = await task.call('propose', proposal, {
      // A counter-offer within the limit is accepted. One beyond it is the user's to answer.
      onQuestion(question, { turn, ask }) {
        if (turn > MAX_ROUNDS) throw new TaskFailure(`The contractor did not settle within ${MAX_ROUNDS} rounds.`);
        const counter = Counter.parse(question.data);
        if (counter.deadline <= maxDeadline) return { accept: true };
        const text = {
          en: `The contractor needs ${counter.deadline} days for "${counter.task}", and your limit is ${maxDeadline}. Answer yes to accept, no, or another number of days.`,
          zh: `承包方完成“${counter.task}”需要 ${counter.deadline} 天，超过了您 ${maxDeadline} 天的上限。请回答“同意”“不同意”，或另提一个天数。`,
        }[task.language];
        return ask(reply(text, counter));
      },
    });
    const outcome = Outcome.parse(data);
    return reply(describeOutcome(outcome, task.language), outcome);
  }
}
