import { Agent, Skill, type TaskContext } from 'rookery';
import { answerFrom, DocumentFolder, Question, SourcedAnswer } from 'rookery/documents';
import { ChatModel } from 'rookery/model';

@Agent({ name: 'tech-expert', description: 'Answers from the technical documentation, with the source' })
export class TechExpertAgent {
  constructor(
    private readonly knowledge: DocumentFolder,
    private readonly model: ChatModel,
  ) {}

  @Skill({
    id: 'answer',
    name: 'Ask the technical expert',
    description:
      'Troubleshoots error codes, rate limits and webhooks from the technical documentation. 技术专家排查错误码、限流和回调。',
    tags: ['technical expert', 'troubleshooting', 'errors', 'webhooks', '技术专家', '报错', '限流', '回调'],
    examples: [
      'Ask the tech expert why my requests time out',
      'What does error 401 mean?',
      'I keep getting 429 responses',
      'How do I verify a webhook signature?',
      'What are the rate limits?',
      'I need an engineer to troubleshoot a 503 error',
      '请技术专家看看为什么请求超时',
      '返回401错误是什么意思',
      '一直报错429，是被限流了吗',
      '回调的签名怎么验证',
      '每秒的频率限制是多少',
    ],
    effects: 'none',
    input: Question,
    output: SourcedAnswer,
    parse: (question) => ({ question }),
  })
  answer(task: TaskContext<Question>) {
    return answerFrom(this.knowledge, task, { model: this.model, role: 'You are a technical support engineer.' });
  }
}
