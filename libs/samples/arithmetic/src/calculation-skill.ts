import {
  Clarification,
  Content,
  type Reading,
  reply,
  type SkillOptions,
  type TaskContext,
  TaskRejection,
} from 'rookery';
import { z } from 'zod';
import { normalize } from '#samples/numbers';
import { readCalculation } from './calculation.js';
import { contains, type Expression, literal, print, rewrite } from './expression.js';
import { impossible, MathProblem } from './problem.js';
import { Places, placesIn } from './rounding.js';

export const Calculation = z.object({
  expression: z
    .string()
    .describe('What to calculate, in symbols and not worked out, such as (2 + 3) * 4^2 or sqrt(2) * sin(30°)'),
  places: Places,
});
export type Calculation = z.infer<typeof Calculation>;

export const CalculationResult = z.object({
  result: z.number().nullable().describe('Of the last expression. Null where a ratio is undefined'),
  results: z.array(z.number().nullable()).optional().describe('Of each expression, if there are several'),
});

export const resultOf = (results: (number | null)[]): z.infer<typeof CalculationResult> => ({
  result: results.at(-1) ?? null,
  ...(results.length > 1 && { results }),
});

/** The options of a skill that takes an expression, as data or in words. Of several, it takes those that are `own`. */
export function takesCalculation(
  own: (expression: Expression) => boolean = () => true,
): Pick<SkillOptions<Calculation>, 'input' | 'output' | 'parse' | 'question'> {
  return {
    input: Calculation,
    output: CalculationResult,
    parse(said, reading) {
      const text = withCommaSettled(said, reading);
      try {
        const all = readCalculation(text, { among: true });
        const places = placesIn(text);
        const isIdle = (each: Expression) => isJustANumber(each) && places === undefined;
        // Given only a number, a model would make up the rest.
        if (all.length === 1 && isIdle(all[0]!)) return new Clarification(question(reading), { expression: undefined });
        if (all.some(isIdle)) return { expression: undefined };
        const expression = (all.some(own) ? all.filter(own) : all).map((each) => print(each)).join('; ');
        return { expression, places };
      } catch (error) {
        if (!(error instanceof MathProblem)) throw error;
        if (error.kind === 'unread') return { expression: undefined };
        if (error.kind === 'impossible') throw new TaskRejection(error.wording[reading.language]);
        return new Clarification(error.wording[reading.language], { expression: text });
      }
    },
    question,
  };
}

const question = ({ language }: Reading<Calculation>): string =>
  ({
    en: 'What should I calculate? Please write it out, such as (2 + 3) * 4.',
    zh: '请问要计算什么？请写出完整的算式，例如 (2 + 3) * 4。',
  })[language];

const isJustANumber = (node: Expression): boolean =>
  node.kind === 'number' || (node.kind === 'negative' && isJustANumber(node.of));

/** A bare number that answers "does 1,5 mean 1.5?" takes that one's place. */
function withCommaSettled(text: string, { known, answering }: Reading<Calculation>): string {
  const [, number] = /^\D*?(\d+(?:\.\d+)?)\D*$/.exec(normalize(text.slice(0, 100))) ?? [];
  if (!answering || !known.expression || !number) return text;
  const asked = normalize(known.expression);
  const written = asked
    .match(/\d+,\d+/g)
    ?.find((each) => ['.', ''].some((mark) => Number(each.replace(',', mark)) === Number(number)));
  return written ? asked.replace(written, number) : text;
}

/**
 * Answers with what `work` makes of the task's expressions, with `ans` filled in. A `MathProblem` rejects the task, in
 * its language. Either way the text says if the expression is a model's reading, which may not be what was asked.
 */
export async function answerCalculation<Data>(
  task: TaskContext<Calculation>,
  work: (expressions: Expression[]) => Worked<Data> | Promise<Worked<Data>>,
): Promise<Content<Data>> {
  const { input, inferred, language } = task;
  const note = inferred.includes('expression') ? readByModel(input.expression)[language] : '';
  try {
    const { text, data } = await work(await expressionsOf(task));
    return reply(note + text, data);
  } catch (error) {
    throw error instanceof MathProblem ? new TaskRejection(note + error.wording[language]) : error;
  }
}

interface Worked<Data> {
  text: string;
  data: Data;
}

const readByModel = (expression: string) => ({
  en: `A model read your request as ${expression}. Please check that this is what you meant.\n`,
  zh: `模型把您的请求理解为 ${expression}，请核对是否符合原意。\n`,
});

async function expressionsOf(task: TaskContext<Calculation>): Promise<Expression[]> {
  const expressions = readCalculation(task.input.expression);
  if (!expressions.some((each) => contains(each, 'ans'))) return expressions;
  const previous = literal(await task.step('previous result', () => previousResult(task)));
  return expressions.map((each) => rewrite(each, ({ kind }) => (kind === 'ans' ? previous : undefined)));
}

async function previousResult(task: TaskContext<Calculation>): Promise<number> {
  const earlier = await task.conversation(1, { uninterrupted: true });
  const parts = earlier.flatMap(({ artifacts = [] }) => artifacts.flatMap((each) => each.parts));
  const result = CalculationResult.safeParse(new Content(parts).data).data?.result;
  if (typeof result === 'number') return result;
  throw impossible(
    'I have no earlier result to go on from. Please give the whole calculation.',
    '我这里没有上一步的结果，请给出完整的算式。',
  );
}
