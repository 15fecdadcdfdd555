import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'tangent', description: 'Computes the tangent of an angle', version: '1.0.0' })
export class TangentAgent {
  @Skill({
    id: 'compute_tangent',
    name: 'Tangent',
    description: 'Computes the tangent (tan) of one angle, in radians or degrees. 计算一个角的正切值。',
    tags: ['tangent', 'tan', 'trigonometry', '正切', '三角函数'],
    examples: [
      'Find the tangent of 1.2',
      'tan(2.5)',
      'tan 45°',
      'How much is the tangent of 60 degrees?',
      'Work out tan(π/3) for me',
      'tangent of minus two radians',
      'Could you tell me the tan of 0.25?',
      'Round tan(0.8) to three decimal places',
      '求45度的正切',
      '1.2的正切值是多少',
      '帮我算一下 tan(π/4)',
      'tan 60° 等于几',
      '三十度角的正切',
    ],
    effects: 'none',
    ...takesAngle('tan'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('tan', task);
  }
}
