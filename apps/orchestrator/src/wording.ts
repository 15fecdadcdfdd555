import type { Language } from '#agent';
import type { SmallTalk } from '#routing';

const en = {
  nothingFits: 'No agent here can help with that.',
  nothingRun: 'All right, nothing was run.',
  suggestions: 'You could try:',
  smallTalk: {
    capabilities: 'I pass your request to the agent that fits it. These are the skills that you may use:',
    greeting: 'Hello! Tell me what you need, or ask "What can you do?"',
    thanks: "You're welcome.",
    farewell: 'Goodbye.',
  } satisfies Record<SmallTalk, string>,
  noAgents: 'I pass requests to agents, but there is none here yet that you may use.',
  forExample: (example: string) => `Try "${example}"`,
  moreSkills: (count: number) => `There are ${count} more, which "rookery agents" lists.`,
  failed: (name: string, step: string | undefined, reason: string) =>
    `${name} failed${step ? ` at the step ${step}` : ''}: ${reason}`,
  forbidden: (scopes: readonly string[]) =>
    `You asked for something that needs the scope ${scopes.join(' and ')}, which you lack.`,
  notRun: (name: string) => `${name} was not run, because a step that it needs was not done.`,
  unserved: (part: string) => `I found no agent for "${part}", so that may not have been done.`,
  inputNeeded: (workflow: string, field: string, about?: string) =>
    `${workflow} needs "${field}"${about ? ` (${about})` : ''}. What is it?`,
};

const zh: typeof en = {
  nothingFits: '没有能处理这个请求的智能体。',
  nothingRun: '好的，没有执行任何操作。',
  suggestions: '您可以试试：',
  smallTalk: {
    capabilities: '我会把您的请求交给合适的智能体。您可以使用这些技能：',
    greeting: '您好！请告诉我您需要什么，也可以问“你能做什么”。',
    thanks: '不客气。',
    farewell: '再见。',
  },
  noAgents: '我会把请求交给智能体，但目前还没有您可以使用的智能体。',
  forExample: (example) => `例如“${example}”`,
  moreSkills: (count) => `另有 ${count} 项，可用“rookery agents”查看。`,
  failed: (name, step, reason) => `${name} ${step ? `在步骤 ${step} ` : ''}失败：${reason}`,
  forbidden: (scopes) => `您请求的操作需要 ${scopes.join('、')} 权限，而您没有。`,
  notRun: (name) => `${name} 未执行，因为它依赖的步骤没有完成。`,
  unserved: (part) => `没有找到能处理“${part}”的智能体，这部分可能没有完成。`,
  inputNeeded: (workflow, field, about) => `${workflow} 需要“${field}”${about ? `（${about}）` : ''}，请提供。`,
};

/** What the orchestrator says in its own voice. */
export const WORDING: Record<Language, typeof en> = { en, zh };
