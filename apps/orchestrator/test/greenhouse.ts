import { Agent, type Content, defineApp, reply, Skill, type TaskContext, TaskFailure, TaskRejection } from 'rookery';

/** An agent that a test can watch, break and hold up. */
@Agent({ name: 'greenhouse', description: 'Looks after plants' })
export class Greenhouse {
  /** The text of every request to water, each time that it took effect. */
  readonly watered: string[] = [];
  /** Requests with one of these words fail. */
  readonly broken = new Set<string>();
  /** Measurements wait for this. */
  gate = Promise.resolve();
  measuring = 0;
  mostMeasuring = 0;

  @Skill({
    id: 'water_plants',
    description: 'Waters the plants in a bed',
    examples: [
      'Water the roses',
      'Water the tomatoes in bed 3',
      'Give the ferns some water',
      'Please water the plants',
    ],
    effects: 'keyed',
    scopes: ['plants:water'],
  })
  water(task: TaskContext): Promise<string> {
    return task.step('water', () => {
      this.check(task.text);
      this.watered.push(task.text);
      return `Done: ${task.text}`;
    });
  }

  @Skill({
    id: 'measure_humidity',
    description: 'Measures the humidity of the soil',
    examples: ['What is the soil humidity?', 'Measure the humidity in bed 2', 'How humid is the soil?'],
    effects: 'none',
  })
  async measure(task: TaskContext): Promise<Content> {
    this.mostMeasuring = Math.max(this.mostMeasuring, ++this.measuring);
    await this.gate.finally(() => this.measuring--);
    this.check(task.text);
    return reply('The humidity is 40%', { humidity: 40 });
  }

  /** Holds measurements up until the returned function is called. */
  hold(): () => void {
    let release = () => {};
    this.gate = new Promise((resolve) => (release = resolve));
    return release;
  }

  reset(): void {
    this.watered.length = this.mostMeasuring = 0;
    this.broken.clear();
    this.gate = Promise.resolve();
  }

  private check(text: string): void {
    if (text.includes('lawn')) throw new TaskRejection('I only work indoors', { code: 'out_of_scope' });
    // As when a call of its own was rejected.
    if (text.includes('orchard')) throw new TaskFailure('The gardener declined', { code: 'out_of_scope' });
    if ([...this.broken].some((word) => text.includes(word)))
      throw new TaskFailure('The pump is broken', { code: 'pump' });
  }
}

export const greenhouse = defineApp({ agents: [Greenhouse] });
