import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, describesRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'cosine', description: 'Computes the cosine of an angle', version: '1.0.0' })
export class CosineAgent {
  @Skill({
    id: 'compute_cosine',
    name: 'Cosine',
    ...describesRatio('cos'),
    effects: 'none',
    ...takesAngle('cos'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('cos', task);
  }
}
