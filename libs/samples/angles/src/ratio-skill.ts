import {
  Clarification,
  type Content,
  type Language,
  readYesOrNo,
  reply,
  type SkillOptions,
  type TaskContext,
  TaskRejection,
} from 'rookery';
import { z } from 'zod';
import {
  contains,
  MathProblem,
  print,
  type Ratio,
  readCalculation,
  rounded,
  tokenize,
  unread,
} from '#samples/arithmetic';
import { formatNumber } from '#samples/numbers';
import { type Angle, ratioOf, twelfthsOfPi } from './angle.js';
import { NAMES } from './ratio-card.js';
import { RatioRequest, readRequest } from './read-request.js';
import { valueOf } from './value.js';

type Format = (value: number) => string;

const RatioResult = z.object({ result: z.number().nullable().describe('Null where the ratio is undefined') });
type RatioResult = z.infer<typeof RatioResult>;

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
        return readRequest(text, ratio) ?? new Clarification(question({ language }));
      } catch (error) {
        if (!(error instanceof MathProblem)) throw error;
        if (error.kind === 'impossible') throw new TaskRejection(error.wording[language]);
        if (error.kind === 'ambiguous') return new Clarification(error.wording[language]);
        const kinds = tokenize(text)
          .tokens.map(({ kind }) => kind)
          .join(' ');
        // Given no number, a model would make one up.
        if (!/number|pi/.test(kinds)) return new Clarification(question({ language }));
        return isDescribed(kinds, ratio) ? { within: null } : new Clarification(writeItOut(ratio, error)[language]);
      }
    },
  };
}

const writeItOut = (ratio: Ratio, { wording }: MathProblem) => ({
  en: `${wording.en} Please write it as an angle or one expression, such as 2 * ${ratio}(30°) + 1.`,
  zh: `${wording.zh}请写成一个角或一个完整的算式，例如 2 * ${ratio}(30°) + 1。`,
});

/** Whether words stand between the ratio and a number, as in "the sine of the complement of 30°". A model may read that. */
const isDescribed = (kinds: string, ratio: Ratio): boolean =>
  new RegExp(`${ratio} (?:of )?word .*(?:number|pi)|(?:number|pi) .*word 的 ${ratio}`).test(kinds);

/** An angle that a model read is put to the user first: the words that the parser lacked may have been an operation. */
export async function computeRatio(ratio: Ratio, task: TaskContext<RatioRequest>): Promise<Content<RatioResult>> {
  const { input, language } = task;
  if (task.inferred.length > 0) {
    const [name, angle] = [NAMES[ratio][language], printAngle(input)];
    const question = {
      en: `Do you mean the ${name} of ${angle}? (yes or no)`,
      zh: `是要算 ${angle} 的${name}值吗？（是/否）`,
    };
    if (!readYesOrNo((await task.ask(question[language])).text)) {
      throw new TaskRejection(writeItOut(ratio, unread())[language]);
    }
  }
  return answerRatio(ratio, input, language);
}

export function answerRatio(
  ratio: Ratio,
  { within, places, ...angle }: RatioRequest,
  language: Language,
): Content<RatioResult> {
  const format: Format = (value) => (places === undefined ? formatNumber(value) : rounded(value, places, language));
  if (within) return answerWhole(within, format, language);
  const data = { result: ratioOf(ratio, angle) };
  const answer = sentence(ratio, angle, format, language);
  // Whoever asks for the sine of 30 may well be thinking of degrees.
  if (angle.unit || !Number.isInteger(angle.number) || Math.abs(angle.number) < 10) return reply(answer, data);
  const inDegrees = sentence(ratio, { ...angle, unit: 'degrees' }, format, language);
  return reply(
    { en: `${answer} (in radians). ${inDegrees}.`, zh: `${answer}（按弧度计算）。${inDegrees}。` }[language],
    data,
  );
}

function answerWhole(calculation: string, format: Format, language: Language): Content<RatioResult> {
  try {
    const whole = readCalculation(calculation).at(-1)!;
    const result = valueOf(whole);
    const value = result === null ? { en: 'is undefined', zh: '没有定义' }[language] : `= ${format(result)}`;
    const note = contains(whole, 'degrees', 'pi') ? '' : { en: ' (in radians)', zh: '（按弧度计算）' }[language];
    return reply(`${{ en: '', zh: '计算结果：' }[language]}${print(whole)} ${value}${note}`, { result });
  } catch (error) {
    throw error instanceof MathProblem ? new TaskRejection(error.wording[language]) : error;
  }
}

function sentence(ratio: Ratio, angle: Angle, format: Format, language: Language): string {
  const value = ratioOf(ratio, angle);
  const name = NAMES[ratio][language];
  if (language === 'zh')
    return `${printAngle(angle)} 的${name}值${value === null ? '没有定义' : `是 ${format(value)}`}`;
  return `The ${name} of ${printAngle(angle)} is ${value === null ? 'undefined' : format(value)}`;
}

function printAngle({ number, unit }: Angle): string {
  if (unit === 'degrees') return `${number}°`;
  const twelfths = twelfthsOfPi(number);
  if (!twelfths) return String(number);
  const common = [12, 6, 4, 3, 2].find((divisor) => twelfths % divisor === 0) ?? 1;
  return `${twelfths / common}π/${12 / common}`.replace(/^(-?)1π/, '$1π').replace(/\/1$/, '');
}
