import { Agent, Skill, type TaskContext } from 'rookery';
import { answerFrom, DocumentFolder, Question, SourcedAnswer } from 'rookery/documents';
import { ChatModel } from 'rookery/model';

@Agent({ name: 'sales-advisor', description: 'Answers from the sales documentation, with the source' })
export class SalesAdvisorAgent {
  constructor(
    private readonly knowledge: DocumentFolder,
    private readonly model: ChatModel,
  ) {}

  @Skill({
    id: 'answer',
    name: 'Ask the sales advisor',
    description:
      'Advises on discounts, invoices, payment and contracts from the sales documentation. 销售顾问解答折扣、发票、付款和合同。',
    tags: ['sales advisor', 'discounts', 'invoices', 'contracts', '销售顾问', '折扣', '发票', '合同'],
    examples: [
      'Ask the sales advisor about a contract',
      'Is there a discount for paying annually?',
      'Do you offer discounts to students or non-profits?',
      'Where do I download my invoice?',
      'Which payment methods do you accept?',
      'I want to talk to sales',
      '请销售顾问介绍一下怎么签合同',
      '按年付费有折扣吗',
      '学生有没有优惠',
      '可以开发票吗',
      '能用支付宝付款吗',
    ],
    effects: 'none',
    input: Question,
    output: SourcedAnswer,
    parse: (question) => ({ question }),
  })
  answer(task: TaskContext<Question>) {
    return answerFrom(this.knowledge, task, { model: this.model, role: 'You are a sales advisor.' });
  }
}
