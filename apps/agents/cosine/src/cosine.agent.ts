import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'cosine', description: 'Computes the cosine of an angle', version: '1.0.0' })
export class CosineAgent {
  @Skill({
    id: 'compute_cosine',
    name: 'Cosine',
    description: 'Computes the cosine (cos) of one angle, in radians or degrees. 计算一个角的余弦值。',
    tags: ['cosine', 'cos', 'trigonometry', '余弦', '三角函数'],
    examples: [
      'Find the cosine of 1.2',
      'cos(2.5)',
      'cos 45°',
      'How much is the cosine of 60 degrees?',
      'Work out cos(π/3) for me',
      'cosine of minus two radians',
      'Could you tell me the cos of 0.25?',
      'Round cos(0.8) to three decimal places',
      '求45度的余弦',
      '1.2的余弦值是多少',
      '帮我算一下 cos(π/4)',
      'cos 60° 等于几',
      '三十度角的余弦',
    ],
    effects: 'none',
    ...takesAngle('cos'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('cos', task);
  }
}
