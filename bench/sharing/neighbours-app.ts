import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { z } from 'zod';

/** With `gate`, the time counts from when that file exists. */
const Work = z.object({ ms: z.int(), gate: z.string().optional() });
type Work = z.infer<typeof Work>;

const ENDINGS = {
  throw: () => {
    throw new Error('Thrown in a timer');
  },
  exit: () => process.exit(1),
  /** As the kernel ends a process that is out of memory, or whose native code crashed: with no notice. */
  kill: () => process.kill(process.pid, 'SIGKILL'),
};
const Poison = Work.extend({ how: z.enum(['throw', 'exit', 'kill']) });

@Agent({ name: 'neighbours', description: 'Has skills that behave, and skills that do not' })
class NeighboursAgent {
  @Skill({ id: 'work', description: 'Takes some time, and may be resumed', input: Work, effects: 'none' })
  async work(task: TaskContext<Work>): Promise<string> {
    while (task.input.gate && !existsSync(task.input.gate)) await sleep(500);
    return sleep(task.input.ms, 'done');
  }

  @Skill({ id: 'work_once', description: 'Takes some time, and must not run twice', input: Work })
  async workOnce(task: TaskContext<Work>): Promise<string> {
    return sleep(task.input.ms, 'done');
  }

  @Skill({ id: 'poison', description: 'Ends its process after a while', input: Poison, effects: 'none' })
  async poison(task: TaskContext<z.infer<typeof Poison>>): Promise<void> {
    await new Promise(() => setTimeout(ENDINGS[task.input.how], task.input.ms));
  }

  @Skill({ id: 'block', description: 'Blocks the event loop', input: Work, effects: 'keyed' })
  async block(task: TaskContext<Work>): Promise<number> {
    return task.step('compute', () => {
      const cell = new Int32Array(new SharedArrayBuffer(4));
      for (const until = Date.now() + task.input.ms; Date.now() < until;) Atomics.wait(cell, 0, 0, 10);
      return process.pid;
    });
  }
}

export default defineApp({ agents: [NeighboursAgent] }).serveIfMain(import.meta.url);
