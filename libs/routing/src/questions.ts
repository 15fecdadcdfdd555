import type { Intent, Question } from './routing.js';

/** The option that a reply picks, `declined` for a refusal, or undefined when it is neither. */
export function readAnswer(question: Question, reply: string): Intent | 'declined' | undefined {
  const text = reply.normalize('NFKC').trim().toLowerCase();
  if (/^(?:no|neither|不|否)/.test(text)) return 'declined';
  if (question.options.length === 1 && /^(?:y|ok|是|好|对)/.test(text)) return question.options[0];
  return question.options[Number(text) - 1];
}
