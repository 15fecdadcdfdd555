import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, describesRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'tangent', description: 'Computes the tangent of an angle', version: '1.0.0' })
export class TangentAgent {
  @Skill({
    id: 'compute_tangent',
    name: 'Tangent',
    ...describesRatio('tan'),
    effects: 'none',
    ...takesAngle('tan'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('tan', task);
  }
}
