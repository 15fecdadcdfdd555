import type { Language } from '#agent';

interface Wording {
  nothingFits: string;
  nothingRun: string;
  suggestions: string;
  failed: (name: string, step: string | undefined, reason: string) => string;
  forbidden: (scopes: readonly string[]) => string;
  notRun: (name: string) => string;
  unserved: (part: string) => string;
  inputNeeded: (workflow: string, field: string, about?: string) => string;
}

/** What the orchestrator says in its own voice. */
export const WORDING: Record<Language, Wording> = {
  en: {
    nothingFits: 'No agent here can help with that.',
    nothingRun: 'All right, nothing was run.',
    suggestions: 'You could try:',
    failed: (name, step, reason) => `${name} failed${step ? ` at the step ${step}` : ''}: ${reason}`,
    forbidden: (scopes) => `You asked for something that needs the scope ${scopes.join(' and ')}, which you lack.`,
    notRun: (name) => `${name} was not run, because a step that it needs was not done.`,
    unserved: (part) => `I found no agent for "${part}", so that may not have been done.`,
    inputNeeded: (workflow, field, about) => `${workflow} needs "${field}"${about ? ` (${about})` : ''}. What is it?`,
  },
  zh: {
    nothingFits: '没有能处理这个请求的智能体。',
    nothingRun: '好的，没有执行任何操作。',
    suggestions: '您可以试试：',
    failed: (name, step, reason) => `${name} ${step ? `在步骤 ${step} ` : ''}失败：${reason}`,
    forbidden: (scopes) => `您请求的操作需要 ${scopes.join('、')} 权限，而您没有。`,
    notRun: (name) => `${name} 未执行，因为它依赖的步骤没有完成。`,
    unserved: (part) => `没有找到能处理“${part}”的智能体，这部分可能没有完成。`,
    inputNeeded: (workflow, field, about) => `${workflow} 需要“${field}”${about ? `（${about}）` : ''}，请提供。`,
  },
};
