import { EventEmitter, once } from 'node:events';
import { z } from 'zod';
import { Agent, type AgentHooks, Skill } from '../../../agent/src/decorators.js';
import type { TaskContext } from '../../../agent/src/task-context.js';
import { defineApp } from '../../src/app/app.js';

export const CITATIONS = 'urn:example:citations';

/** Emitting a task's id here lets its `hold` skill finish. */
export const gate = new EventEmitter();

@Agent({ name: 'mirror', description: 'Gives back what it is sent', extensions: [{ uri: CITATIONS }] })
export class MirrorAgent implements AgentHooks {
  chooseSkill(): string {
    return 'reflect';
  }

  @Skill({ id: 'reflect', description: 'Returns its parts', examples: ['Good morning'], effects: 'none' })
  reflect(task: TaskContext) {
    return task.content;
  }

  @Skill({ id: 'ask', description: 'Asks, then returns the answer', effects: 'none' })
  async ask(task: TaskContext) {
    return (await task.ask('Which one?')).text;
  }

  @Skill({ id: 'hold', description: 'Stays silent until it is let go', effects: 'none' })
  async hold(task: TaskContext) {
    await once(gate, task.id, { signal: task.signal });
    return 'let go';
  }

  @Skill({ id: 'count', description: 'Streams 38 chunks', effects: 'none' })
  async count(task: TaskContext) {
    for (let n = 1; n <= 38; n++) await task.emit(String(n), { id: `n${n}` });
  }

  @Skill({ id: 'extensions', description: 'Lists the active extensions', effects: 'none' })
  extensions(task: TaskContext) {
    return task.extensions;
  }

  @Skill({
    id: 'secret',
    description: 'For keepers',
    hidden: true,
    scopes: ['keeper'],
    input: z.object({ n: z.number() }),
  })
  secret() {
    return 'kept';
  }
}

@Agent({ name: 'strict', description: 'Requires an extension', extensions: [{ uri: CITATIONS, required: true }] })
export class StrictAgent {
  @Skill({ id: 'agree', description: 'Agrees', effects: 'none' })
  agree() {
    return 'agreed';
  }
}

export const mirror = defineApp({ name: 'mirror', agents: [MirrorAgent] });
export const pair = defineApp({ name: 'pair', agents: [MirrorAgent, StrictAgent] });
