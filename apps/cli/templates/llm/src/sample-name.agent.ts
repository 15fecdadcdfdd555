import { Agent, Skill, type TaskContext } from 'rookery';
import { ChatModel, functionTool } from 'rookery/model';
import { z } from 'zod';

const countLetters = functionTool({
  name: 'count_letters',
  description: 'Counts the letters in a name',
  input: z.object({ name: z.string() }),
  // For a tool with effects, pass on `idempotencyKey` from the second argument, and declare `effects: 'keyed'` below.
  run: ({ name }) => name.match(/\p{L}/gu)?.length ?? 0,
});

@Agent({ name: 'sample-name', description: 'Greets people by name', version: '0.1.0' })
export class SampleNameAgent {
  constructor(private readonly model: ChatModel) {}

  @Skill({
    id: 'sample_name',
    // Requests are routed by the description and the examples, so word them as people would.
    description: 'Greets someone by name',
    examples: ['Ask sample-name to greet Ada', 'Greet Grace', 'Please greet my friend'],
    effects: 'none',
  })
  greet(task: TaskContext): AsyncIterable<string> {
    // Each answer and each call of a tool is recorded, so a rerun after a crash repeats neither.
    return this.model.streamTools(task, 'loop', {
      instructions: 'Greet the person, and say how many letters their name has.',
      input: task.text,
      history: true,
      tools: [countLetters],
    });
  }
}
