import { Agent, Skill, type TaskContext } from 'rookery';
import { z } from 'zod';

const Greeting = z.object({ name: z.string().describe('whom to greet') });

@Agent({ name: 'sample-name', description: 'Greets people by name', version: '0.1.0' })
export class SampleNameAgent {
  @Skill({
    id: 'sample_name',
    // Requests are routed by the description and the examples, so word them as people would.
    description: 'Greets someone by name',
    examples: ['Ask sample-name to greet Ada', 'Greet Grace', 'Please greet my friend'],
    effects: 'none',
    input: Greeting,
    // What neither this nor a data part gives, the caller is asked for.
    parse: (text, { answering }) => ({ name: answering ? text : /\bgreet\s+(\S.*)/i.exec(text)?.[1] }),
  })
  greet(task: TaskContext<z.infer<typeof Greeting>>): string {
    return `Greetings from sample-name, ${task.input.name}!`;
  }
}
