import { normalize, type Numeral, numeralAt } from '#samples/numbers';
import { contains, type Expression, isRatio } from './expression.js';
import { ambiguous, impossible, needsBrackets } from './problem.js';
import { type Sign, VOCABULARY } from './vocabulary.js';

/** A `word` is one that the vocabulary lacks. */
export type Token = (({ kind: 'number' } & Numeral) | { kind: Sign | 'word' }) & {
  /** Where it stands in the sentence's text, and how it is written there. */
  at?: number;
  source?: string;
  /** Words were skipped before it. */
  apart?: boolean;
};

/** It also bounds the depth of brackets and the work of evaluating. */
const MAX_LENGTH = 1000;
const WORD = /[a-z]+(?:'[a-z]+)?|./suy;
const PARTS: Record<string, number> = { third: 3, quarter: 4, fourth: 4, fifth: 5, sixth: 6, eighth: 8, tenth: 10 };

export interface Sentence {
  /** Normalized. */
  text: string;
  tokens: Token[];
  /** Gives an angle the unit that the sentence states for all, as in "sin 30 + cos 60, in degrees". */
  withUnit: (angle: Expression) => Expression;
}

export function tokenize(input: string): Sentence {
  if (input.length > MAX_LENGTH) {
    throw impossible(
      `That is too long: the limit is ${MAX_LENGTH} characters.`,
      `内容太长，最多 ${MAX_LENGTH} 个字符。`,
    );
  }
  const text = normalize(input);
  const tokens: Token[] = [];
  let apart = false;
  for (let index = 0; index < text.length;) {
    if (text[index] === ' ') {
      index++;
      continue;
    }
    const [length, found] = tokensAt(text, index);
    const where = { at: index, source: text.slice(index, index + length) };
    tokens.push(...found.map((token, place) => ({ ...token, ...where, apart: apart && place === 0 })));
    apart = found.length === 0;
    index += length;
  }
  const [inDegrees, inRadians] = ['in-degrees', 'in-radians'].map((unit) => tokens.some(({ kind }) => kind === unit));
  if (inDegrees && inRadians) throw ambiguous('Please put the unit after each angle.', '请在每个角的后面写上单位。');
  return {
    text,
    tokens: prefixRatios(tokens.filter(({ kind }) => kind !== 'in-degrees' && kind !== 'in-radians')),
    withUnit: (angle) =>
      inDegrees && !contains(angle, 'degrees', 'radians', 'pi') ? { kind: 'degrees', of: angle } : angle,
  };
}

function tokensAt(text: string, index: number): [length: number, tokens: Token[]] {
  for (const { pattern, meaning } of VOCABULARY) {
    pattern.lastIndex = index;
    const written = pattern.exec(text)?.[0];
    if (written) return [written.length, meaning.map(tokenOf)];
  }
  const numeral = numeralAt(text, index);
  if (numeral?.readings.length === 0 && /^\d+(,\d+){2,}$/.test(numeral.written)) {
    return [
      numeral.written.length,
      numeral.written
        .split(',')
        .flatMap((written) => [tokenOf('and'), { kind: 'number' as const, written, readings: [written] }])
        .slice(1),
    ];
  }
  if (numeral) {
    const [suffix = '', name = ''] = /^[ -]([a-z]+?)s?\b/.exec(text.slice(index + numeral.written.length)) ?? [];
    const token: Token = { kind: 'number', ...numeral };
    if (!Object.hasOwn(PARTS, name)) return [numeral.written.length, [token]];
    return [
      numeral.written.length + suffix.length,
      [tokenOf('('), token, ...(['/', PARTS[name]!, ')'] as const).map(tokenOf)],
    ];
  }
  WORD.lastIndex = index;
  return [WORD.exec(text)![0].length, [{ kind: 'word' }]];
}

function tokenOf(meaning: Sign | number): Token {
  if (typeof meaning === 'string') return { kind: meaning };
  return { kind: 'number', written: String(meaning), readings: [String(meaning)] };
}

/** Chinese names the angle first. This turns `30度的正弦` into `sin 30度`, so that one grammar serves both orders. */
function prefixRatios(tokens: Token[]): Token[] {
  const result: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const possessive = result.at(-1)?.kind === '的';
    const measured =
      result.at(-1)?.kind === 'degrees' && !['number', '(', 'pi', '-', 'of'].includes(tokens[index + 1]?.kind ?? '');
    const end = result.length - Number(possessive);
    const start = isRatio(token.kind) && (possessive || measured) ? startOfAngle(result, end) : end;
    if (start === end) result.push(token);
    else if (mayStartEarlier(result, start, end)) throw needsBrackets();
    else result.splice(start, Infinity, token, tokenOf('('), ...result.slice(start, end), tokenOf(')'));
  }
  return result;
}

/** In 1加2的正弦 the angle may begin before the number beside the ratio's name. In 1加30度的正弦 it does not. */
function mayStartEarlier(tokens: Token[], start: number, end: number): boolean {
  const kindAt = (index: number) => tokens[index]?.kind ?? '';
  const measured = (index: number) => ['degrees', 'radians', 'pi'].includes(kindAt(index));
  if (!['+', '-', '*'].includes(kindAt(start - 1))) return false;
  return measured(start - 2) || (kindAt(start - 2) === 'number' && !measured(end - 1) && kindAt(end - 1) !== ')');
}

const IN_ANGLE = ['number', 'pi', 'e', 'degrees', 'radians', 'minutes', 'seconds', 'sqrt', '分之', '/', '^', '%'];

function startOfAngle(tokens: Token[], end: number): number {
  let start = end;
  for (let depth = 0; start > 0; start--) {
    const { kind } = tokens[start - 1]!;
    const before = tokens[start - 2]?.kind ?? '';
    // A bracket that closes another ratio's angle, as in 30度的正弦除以60度的余弦, ends this one.
    if (depth === 0 && before === ')' && tokens.slice(0, start).some((token) => isRatio(token.kind))) {
      if (['/', '*', '-'].includes(kind)) break;
    }
    const sign = kind === '-' && ![')', 'number', 'pi', 'degrees', 'squared'].includes(before);
    const multiple = kind === '*' && tokens[start]?.kind === 'pi';
    if (kind === ')') depth++;
    else if (kind === '(' && depth > 0) depth--;
    else if (depth === 0 && !sign && !multiple && !IN_ANGLE.includes(kind)) break;
  }
  return start;
}
