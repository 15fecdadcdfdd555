import { Agent, Skill, type TaskContext } from 'rookery';
import { computeRatio, describesRatio, type RatioRequest, takesAngle } from '#samples/angles';

@Agent({ name: 'sine', description: 'Computes the sine of an angle', version: '1.0.0' })
export class SineAgent {
  @Skill({
    id: 'compute_sine',
    name: 'Sine',
    ...describesRatio('sin'),
    effects: 'none',
    ...takesAngle('sin'),
  })
  compute(task: TaskContext<RatioRequest>) {
    return computeRatio('sin', task);
  }
}
