import { Clarification, type Content, type Language, reply, type SkillOptions, TaskRejection } from 'rookery';
import { z } from 'zod';
import { contains, MathProblem, print, type Ratio, readCalculation, tokenize } from '#arithmetic';
import { formatNumber } from '#numbers';
import { Angle, ratioOf, twelfthsOfPi } from './angle.js';
import { readAngle } from './read-angle.js';
import { calculationAround, firstAngleIn, valueOf } from './whole-calculation.js';

const NAMES = {
  sin: { en: 'sine', zh: '正弦' },
  cos: { en: 'cosine', zh: '余弦' },
  tan: { en: 'tangent', zh: '正切' },
};

const RatioResult = z.object({ result: z.number().nullable().describe('Null where the ratio is undefined') });
type RatioResult = z.infer<typeof RatioResult>;

export const RatioRequest = Angle.extend({
  within: z.string().nullish().describe('A calculation that the ratio is a part of. The result is then its value'),
});
export type RatioRequest = z.infer<typeof RatioRequest>;

/** The options of a skill that takes an angle, as data or in words, and gives one ratio of it. */
export function takesAngle(ratio: Ratio): Pick<SkillOptions<RatioRequest>, 'input' | 'output' | 'parse' | 'question'> {
  const question = ({ language }: { language: Language }) =>
    ({
      en: `Which angle do you want the ${NAMES[ratio].en} of? For example 0.5, 30° or π/6.`,
      zh: `请问要计算哪个角的${NAMES[ratio].zh}值？例如 0.5、30° 或 π/6。`,
    })[language];
  return {
    input: RatioRequest,
    output: RatioResult,
    question,
    parse(text, { language }) {
      try {
        const whole = calculationAround(text, ratio);
        if (whole) return { ...firstAngleIn(whole, ratio), within: print(whole) };
        const angle = readAngle(text, ratio);
        if (angle) return angle;
        // A model may read a number that the parser cannot place. Given none, it would make one up.
        const numbered = tokenize(text).tokens.some(({ kind }) => kind === 'number' || kind === 'pi');
        return numbered ? { within: null } : new Clarification(question({ language }));
      } catch (error) {
        if (!(error instanceof MathProblem)) throw error;
        if (error.kind === 'impossible') throw new TaskRejection(error.wording[language]);
        return error.kind === 'unread' ? { within: null } : new Clarification(error.wording[language]);
      }
    },
  };
}

export function answerRatio(
  ratio: Ratio,
  { within, ...angle }: RatioRequest,
  language: Language,
): Content<RatioResult> {
  if (within) return answerWhole(within, language);
  const data = { result: ratioOf(ratio, angle) };
  const answer = sentence(ratio, angle, language);
  // Whoever asks for the sine of 30 may well be thinking of degrees.
  if (angle.unit || !Number.isInteger(angle.number) || Math.abs(angle.number) < 10) return reply(answer, data);
  const inDegrees = sentence(ratio, { ...angle, unit: 'degrees' }, language);
  return reply(
    { en: `${answer} (in radians). ${inDegrees}.`, zh: `${answer}（按弧度计算）。${inDegrees}。` }[language],
    data,
  );
}

function answerWhole(calculation: string, language: Language): Content<RatioResult> {
  try {
    const whole = readCalculation(calculation).at(-1)!;
    const result = valueOf(whole);
    const value = result === null ? { en: 'is undefined', zh: '没有定义' }[language] : `= ${formatNumber(result)}`;
    const note = contains(whole, 'degrees', 'pi') ? '' : { en: ' (in radians)', zh: '（按弧度计算）' }[language];
    return reply(`${{ en: '', zh: '计算结果：' }[language]}${print(whole)} ${value}${note}`, { result });
  } catch (error) {
    throw error instanceof MathProblem ? new TaskRejection(error.wording[language]) : error;
  }
}

function sentence(ratio: Ratio, angle: Angle, language: Language): string {
  const value = ratioOf(ratio, angle);
  const name = NAMES[ratio][language];
  if (language === 'zh')
    return `${printAngle(angle)} 的${name}值${value === null ? '没有定义' : `是 ${formatNumber(value)}`}`;
  return `The ${name} of ${printAngle(angle)} is ${value === null ? 'undefined' : formatNumber(value)}`;
}

function printAngle({ number, unit }: Angle): string {
  if (unit === 'degrees') return `${number}°`;
  const twelfths = twelfthsOfPi(number);
  if (!twelfths) return String(number);
  const common = [12, 6, 4, 3, 2].find((divisor) => twelfths % divisor === 0) ?? 1;
  return `${twelfths / common}π/${12 / common}`.replace(/^(-?)1π/, '$1π').replace(/\/1$/, '');
}
