import { Agent, type AgentHooks, Content, type Message, reply, Skill, type TaskContext } from 'rookery';
import {
  answerCalculation,
  type Calculation,
  contains,
  equation,
  evaluate,
  print,
  RATIOS,
  resultOf,
  rounded,
  takesCalculation,
} from '#samples/arithmetic';

const ASKS_ABOUT_ME =
  /^\W*help\W*$|what (can|do|does) .{0,20}\bdo\b|who are you|capabilit|\bsupport|how (do i|to) use|(能|会|可以)(做|干|算)些?(什么|啥|哪些)|功能|支持(什么|哪些)|你是谁|介绍|怎么用|^帮助/i;

@Agent({ name: 'calculator', description: 'Does arithmetic, written in symbols or in words', version: '1.0.0' })
export class CalculatorAgent implements AgentHooks {
  @Skill({
    id: 'calculate',
    name: 'Calculate',
    description:
      'Evaluates arithmetic: addition, subtraction, multiplication, division, powers, roots, factorials, percentages and brackets. 四则运算：加减乘除、乘方、开方、阶乘和百分比。',
    tags: ['calculator', 'arithmetic', 'math', 'plus', 'minus', 'times', 'divide', '计算器', '算术', '加减乘除'],
    examples: [
      '12 * (3 + 4)',
      '81 / 9 - 2',
      '2^8 + 6!',
      'sqrt(49)',
      'cbrt(8) + sqrt(5)',
      'What is 48 divided by 6?',
      'Calculate 17 plus 26',
      'Add 14 to 29',
      'Subtract 9 from 40',
      'Take 6 away from 20',
      'Multiply twelve by eleven',
      'How much is seven times eight minus two?',
      'Find the sum of 4, 8 and 15',
      'square root of 144',
      'Add 20 and 5, then take the cube root',
      'Multiply 8 by 2, then take the square root of the result',
      'Subtract 4 from 13, then square it',
      '3 to the power of 4',
      'the factorial of 7',
      'What is 15% of 80?',
      'Round 3.14159 to two decimal places',
      'Round 7.5 to the nearest whole number',
      '计算 25 - 8 * 2',
      '一百除以四等于多少',
      '帮我算一下 36 加 47',
      '九乘以八再减去五',
      '2的16次方是多少',
      '81的平方根',
      '根号36是多少',
      '十五乘十三',
      '负二点五加零点八',
      '七的平方',
      '6的阶乘等于几',
      '求12和30的和',
      '把3.14159四舍五入到两位小数',
      '7.5保留整数',
    ],
    effects: 'none',
    ...takesCalculation((expression) => !contains(expression, ...RATIOS)),
  })
  calculate(task: TaskContext<Calculation>) {
    return answerCalculation(task, (expressions) => {
      const values = expressions.map(evaluate);
      const { places } = task.input;
      const lines = values.map((value, index) =>
        places === undefined
          ? equation(expressions[index]!, value)
          : `${print(expressions[index]!)} ≈ ${rounded(value, places, task.language)}`,
      );
      return {
        text: { en: '', zh: '计算结果：' }[task.language] + lines.join('\n'),
        data: resultOf(values.map((value) => value.toNumber() + 0)),
      };
    });
  }

  @Skill({
    id: 'describe_calculator',
    name: 'About the calculator',
    description: 'Says which operations the calculator supports. 介绍计算器的功能。',
    tags: ['calculator', 'help', '计算器', '功能'],
    examples: [
      'What can the calculator do?',
      'Which operations does the calculator support?',
      'How do I use the calculator?',
      'calculator help',
      'What maths can you do?',
      '你会做哪些计算',
      'Describe the features of the calculator',
      '计算器能做什么',
      '计算器支持哪些运算',
      '介绍一下计算器的功能',
      '计算器怎么用',
      '这个计算器会算什么',
    ],
    effects: 'none',
  })
  describe(task: TaskContext) {
    return reply(
      {
        en: 'I add, subtract, multiply and divide, and do powers, roots, factorials, percentages and brackets. Try "(2 + 3) * 4" or "the square root of 81".',
        zh: '我会做加、减、乘、除，以及乘方、开方、阶乘、百分比和带括号的运算。试试“(2 + 3) * 4”或“81的平方根”。',
      }[task.language],
      { operations: ['+', '-', '*', '/', '^', 'mod', 'sqrt', 'cbrt', '!', '%'] },
    );
  }

  chooseSkill({ parts }: Message): string {
    const { text } = new Content(parts);
    return ASKS_ABOUT_ME.test(text.slice(0, 200)) && !/\d/.test(text) ? 'describe_calculator' : 'calculate';
  }
}
