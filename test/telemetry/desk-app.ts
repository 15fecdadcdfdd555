import { trace } from '@opentelemetry/api';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { ChatModel, functionTool } from 'rookery/model';
import { z } from 'zod';
import { gate } from '../support/gate.js';

/** Holds the skill `wait` until a test opens it. */
export const door = gate();

/** Got before any SDK has started, as an instrumented library gets its own. */
const tracer = trace.getTracer('library');

@Agent({ name: 'desk', description: 'Passes work on, and consults a model', calls: ['*'] })
class Desk {
  constructor(private readonly model: ChatModel) {}

  @Skill({ id: 'forward', description: 'Has the probe follow a script', effects: 'none' })
  async forward(task: TaskContext): Promise<void> {
    await task.call('probe', task.content, { relay: true });
  }

  @Skill({ id: 'insist', description: 'Tries the probe twice, and then echo', effects: 'none' })
  async insist(task: TaskContext): Promise<string> {
    const options = { retry: { attempts: 2, backoffMs: 1 }, fallback: ['echo'] };
    return (await task.call('probe', task.content, options)).agent;
  }

  @Skill({ id: 'consult', description: 'Lets the model use a tool, and streams its answer', effects: 'none' })
  async *consult(task: TaskContext): AsyncIterable<string> {
    const lookup = functionTool({ name: 'lookup', description: 'Looks up', input: z.object({}), run: () => task.text });
    const prompt = { instructions: 'Help.', input: task.text };
    await this.model.useTools(task, 'tools', { ...prompt, tools: [lookup] });
    yield* this.model.stream(prompt);
  }

  @Skill({ id: 'wait', description: 'Stands at the door', effects: 'none' })
  async wait(): Promise<void> {
    await door.opened;
  }

  @Skill({ id: 'look_up', description: 'Uses a library that makes spans of its own', effects: 'none' })
  async lookUp(task: TaskContext): Promise<boolean> {
    const query = async (name: string) => {
      await task.progress(name);
      tracer.startSpan(name).end();
    };
    await query('before');
    await Promise.all(['a', 'b'].map((key) => task.step(key, () => query(key))));
    await query('after');
    return trace.getActiveSpan() !== undefined;
  }

  @Skill({ id: 'stumble', description: 'Has a step with a bug', effects: 'none' })
  async stumble(task: TaskContext): Promise<void> {
    await task.step('charge', () => Promise.reject(new RangeError(`Cannot charge ${task.text}`)));
  }
}

export const desk = defineApp({ agents: [Desk] });

/** For the scripted model: one call of the tool, and then an answer. */
export function consultant({ tools, toolResults }: { tools: string[]; toolResults: string[] }) {
  return tools.length > 0 && toolResults.length === 0 ? { calls: [{ name: 'lookup', arguments: {} }] } : 'It is so.';
}
