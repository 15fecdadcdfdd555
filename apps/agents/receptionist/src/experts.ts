import { Question, questionsIn } from 'rookery/documents';
import { agentTool } from 'rookery/model';

function expert(agent: string, about: { description: string; title: { en: string; zh: string }; cues: RegExp }) {
  return { agent, ...about, tool: agentTool(`${agent}/answer`, { description: about.description, input: Question }) };
}

/** A model chooses by the descriptions. Without one, the cues say whom to ask first. */
export const EXPERTS = [
  expert('tech-expert', {
    description: 'Answers technical questions: the API, keys, SDKs, integration, limits and errors',
    title: { en: 'From our technical expert:', zh: '技术专家的答复：' },
    cues: /\b(api|sdk|key|token|auth|integrat|install|code|error|webhook|endpoint|request|rate.limit|python|node|java|curl)|接口|调用|集成|接入|对接|安装|代码|密钥|鉴权|认证|报错|错误|超时|回调|限流|频率|技术/i,
  }),
  expert('sales-advisor', {
    description: 'Answers commercial questions: plans, prices, trials, discounts, payment and refunds',
    title: { en: 'From our sales advisor:', zh: '销售顾问的答复：' },
    cues: /\b(pric|cost|how much|plans?\b|enterprise|fees?\b|discount|trial|pay(?!load)|invoice|bill|refund|subscri|upgrade|buy|sales)|价|钱|费|套餐|[业费]版|折|优惠|试用|付款|支付|发票|退款|订阅|升级|购买|销售/i,
  }),
];

export type Expert = (typeof EXPERTS)[number];

/** The question without the parts that are plainly another expert's. */
export function shareOf({ cues }: Expert, question: string): string {
  const parts = questionsIn(question);
  const own = parts.filter((part) => cues.test(part) || !EXPERTS.some((other) => other.cues.test(part)));
  return own.length === parts.length || !own.some((part) => cues.test(part)) ? question : own.join('\n');
}
