import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'sine', description: 'Computes the sine of an angle', version: '1.0.0' })
export class SineAgent {
  @Skill({
    id: 'compute_sine',
    name: 'Sine',
    description: 'Computes the sine (sin) of one angle, in radians or degrees. 计算一个角的正弦值。',
    tags: ['sine', 'sin', 'trigonometry', '正弦', '三角函数'],
    examples: [
      'Find the sine of 1.2',
      'sin(2.5)',
      'sin 45°',
      'How much is the sine of 60 degrees?',
      'Work out sin(π/3) for me',
      'sine of minus two radians',
      'Could you tell me the sin of 0.25?',
      'Round sin(0.8) to three decimal places',
      '求45度的正弦',
      '1.2的正弦值是多少',
      '帮我算一下 sin(π/4)',
      'sin 60° 等于几',
      '三十度角的正弦',
    ],
    effects: 'none',
    ...takesAngle('sin'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('sin', task);
  }
}
