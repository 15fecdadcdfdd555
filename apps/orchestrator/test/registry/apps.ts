import { z } from 'zod';
import { type App, defineApp } from '#a2a';
import { Agent, Skill, type TaskContext } from '#agent';

const order = z.object({ skill: z.string(), input: z.unknown().default('hello'), version: z.string().optional() });

@Agent({ name: 'relay', description: 'Calls the skill that it is told to', calls: ['*'] })
class Relay {
  @Skill({ id: 'relay', description: 'Calls a skill', input: order, effects: 'none' })
  async relay(task: TaskContext<z.output<typeof order>>) {
    const { skill, input, version } = task.input;
    return (await task.call(skill, input as string, { version })).text;
  }
}

export const relay = defineApp({ name: 'relay', agents: [Relay] });

/** An app of one agent, whose skill `NAME_version` answers with the version. */
export function versioned(name: string, version = '1.0.0'): App {
  @Agent({ name, version, description: 'Tells which release is running' })
  class Versioned {
    @Skill({ id: `${name}_version`, description: 'Tells its version', tags: ['Release'], effects: 'none' })
    tell() {
      return version;
    }

    @Skill({ id: `${name}_secret`, description: 'For staff', scopes: ['staff'], hidden: true })
    keep() {}
  }
  return defineApp({ name, agents: [Versioned] });
}
