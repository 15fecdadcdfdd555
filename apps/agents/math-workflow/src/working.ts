import { type TaskContext, TaskRejection } from 'rookery';
import { angleOf, withoutNoise } from '#samples/angles';
import { CalculationResult, contains, type Expression, isRatio, literal, print, RATIOS } from '#samples/arithmetic';
import { formatNumber } from '#samples/numbers';

const SKILLS = { sin: 'compute_sine', cos: 'compute_cosine', tan: 'compute_tangent' };
const MAX_CALLS = 50;

export interface Step {
  agent: string;
  expression: string;
  result: number | null;
}

/** Solves expressions by delegation. Terms that do not depend on each other run together, and a repeated one once. */
export class Working {
  /** In the order in which they were asked for. */
  readonly steps: Step[] = [];
  private readonly calls = new Map<string, Promise<number | null>>();

  constructor(private readonly task: TaskContext<unknown>) {}

  /** Null if a term is undefined, as tan 90° is. */
  async solve(expression: Expression): Promise<number | null> {
    if (isRatio(expression.kind) && 'of' in expression) {
      const of = await this.withoutRatios(expression.of);
      return of && this.call(SKILLS[expression.kind], { ...expression, of }, angleOf(of));
    }
    const arithmetic = await this.withoutRatios(expression);
    const result = arithmetic && (await this.call('calculate', arithmetic, { expression: print(arithmetic) }));
    return result && contains(expression, ...RATIOS) ? withoutNoise(result, arithmetic!) : result;
  }

  explain(expressions: Expression[], results: (number | null)[]): string {
    const { undefinedValue, steps, note } = WORDS[this.task.language];
    const line = (text: string, result: number | null = null) =>
      result === null ? `${text} ${undefinedValue}` : `${text} = ${formatNumber(result)}`;
    return [
      ...expressions.map((expression, index) => line(print(expression), results[index])),
      '',
      steps,
      ...this.steps.map((step, index) => `${index + 1}. ${line(step.expression, step.result)} (${step.agent})`),
      ...(this.steps.some(({ expression }) => /^(sin|cos|tan)[^°π]*$/.test(expression)) ? [note] : []),
    ].join('\n');
  }

  private async withoutRatios(node: Expression): Promise<Expression | null> {
    if (isRatio(node.kind)) {
      const value = await this.solve(node);
      return value === null ? null : literal(value);
    }
    if ('of' in node) {
      const of = await this.withoutRatios(node.of);
      return of && { ...node, of };
    }
    if (!('left' in node)) return node;
    const [left, right] = await Promise.all([this.withoutRatios(node.left), this.withoutRatios(node.right)]);
    return left && right && { ...node, left, right };
  }

  private call(skill: string, term: Expression, input: object): Promise<number | null> {
    const expression = print(term);
    if (!this.calls.has(expression)) this.calls.set(expression, this.delegate(skill, expression, input));
    return this.calls.get(expression)!;
  }

  private async delegate(skill: string, expression: string, input: object): Promise<number | null> {
    if (this.steps.length >= MAX_CALLS) throw new TaskRejection(WORDS[this.task.language].tooMany);
    const step: Step = { agent: '', expression, result: null };
    this.steps.push(step);
    const { agent, data } = await this.task.call(skill, input);
    return Object.assign(step, { agent, result: CalculationResult.parse(data).result }).result;
  }
}

const WORDS = {
  en: {
    undefinedValue: 'is undefined',
    steps: 'Steps:',
    note: 'Angles with no unit are in radians.',
    tooMany: `That takes more than ${MAX_CALLS} steps, which is my limit.`,
  },
  zh: {
    undefinedValue: '没有定义',
    steps: '计算步骤：',
    note: '没有单位的角按弧度计算。',
    tooMany: `这个算式超过了 ${MAX_CALLS} 步的上限。`,
  },
};
