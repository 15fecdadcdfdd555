import { Agent, defineApp, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'stepper', description: 'Takes steps' })
class Stepper {
  /** With `keyed` effects, each step waits for the commit before it and for its own. */
  @Skill({ id: 'take_steps', description: 'Takes empty steps, and gives its text and their count', effects: 'keyed' })
  async takeSteps(task: TaskContext): Promise<string> {
    const { steps, text } = task.message.parts[0]!.data as { steps: number; text: string };
    let taken = 0;
    for (let n = 0; n < steps; n++) taken += await task.step(`step-${n}`, async () => 1);
    return `${text} ${taken}`;
  }
}

export default defineApp({ agents: [Stepper] }).serveIfMain(import.meta.url);
