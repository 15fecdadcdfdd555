import { Agent, Skill, type TaskContext } from 'rookery';
import { answerCalculation, type Calculation, resultOf, rounded, takesCalculation } from '#samples/arithmetic';
import { Working } from './working.js';

@Agent({
  name: 'math-workflow',
  description: 'Works out expressions with trigonometric terms by calling the other mathematics agents',
  version: '1.0.0',
  calls: ['compute_sine', 'compute_cosine', 'compute_tangent', 'calculate'],
})
export class MathWorkflowAgent {
  @Skill({
    id: 'orchestrate_calculation',
    name: 'Multi-step calculation',
    description:
      'Works out a compound expression that combines sines, cosines or tangents with arithmetic, such as their sum, product, ratio or squares, and shows the steps. 分步计算三角函数与四则运算的组合。',
    tags: [
      'math',
      'trigonometry',
      'compound expression',
      'multi-step',
      'sum of squares',
      '分步计算',
      '混合运算',
      '平方和',
    ],
    examples: [
      'sin(0.3) + cos(0.3)',
      '3 * tan(0.2) - sin(2) / 4',
      'sin(0.7)^2 + cos(0.7)^2',
      '5 * sin(20°) + 1',
      'tan(50°) + 2',
      '4*sin(2)',
      '0.5*cos(3)',
      'sin(0.9) + 4',
      'cos(2) - 1',
      'the square root of sin 1.3',
      'cosine of 20° minus 3',
      'Evaluate sqrt(1 - cos(π/5)^2) step by step',
      'What is the sine of 40 degrees times the cosine of 50 degrees?',
      'Find the sine and cosine of 45 degrees and add their squares',
      'Get the tangent of 1 and the sine of 2, then multiply them',
      'Work out the cosine of 0.4, then add 3 to the result',
      'sum of the squares of sin 1.1 and cos 1.1',
      '计算 2*sin(0.4) + tan(0.1)',
      '20度的正弦和余弦的乘积',
      '求45度的正弦与余弦之和',
      '先算60度的正弦和余弦，再把它们相乘',
      '20度的正弦的平方加上余弦的平方等于多少',
      '算出1.2的正弦值和余弦值，再求两者的平方和',
      '0.8的正切乘以3再减1，写出步骤',
    ],
    effects: 'none',
    ...takesCalculation(),
  })
  orchestrate(task: TaskContext<Calculation>) {
    return answerCalculation(task, async (expressions) => {
      const working = new Working(task);
      const results = await Promise.all(expressions.map((expression) => working.solve(expression)));
      const { places } = task.input;
      const shown = results.flatMap((result) =>
        places === undefined || result === null ? [] : `≈ ${rounded(result, places, task.language)}`,
      );
      return {
        text: [working.explain(expressions, results), ...shown].join('\n'),
        data: { ...resultOf(results), steps: working.steps },
      };
    });
  }
}
