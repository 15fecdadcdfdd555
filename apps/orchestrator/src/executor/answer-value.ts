import { readYesOrNo } from '#agent';

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** What an answer in words stands for, in a field of this type if it has one: a number, a yes or no, JSON, or itself. */
export function valueIn(answer: string, type?: string): unknown {
  if (type === 'string') return answer;
  const text = answer
    .normalize('NFKC')
    .trim()
    .replace('−', '-')
    .replace(/[.。!]$/, '');
  if (NUMBER.test(text)) {
    const isNumber = Number.isFinite(Number(text)) && (type === 'number' || !isCode(text));
    return isNumber ? Number(text) : text;
  }
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  try {
    return JSON.parse(answer);
  } catch {
    return readYesOrNo(answer, { literal: type !== 'boolean' }) ?? answer.trim();
  }
}

/** As a number, a postcode would lose its leading zero, and a long id its last digits. */
const isCode = (text: string) => /^\d+$/.test(text) && String(Number(text)) !== text;
