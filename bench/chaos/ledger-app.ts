import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { z } from 'zod';
import { noteEffect } from './effects.js';

const Work = z.object({ steps: z.int(), ms: z.int() });
const Turn = z.object({ account: z.string(), ms: z.int() });

export const TURNS_AT_ONCE = 2;

/** Notes outside the database, where a kill cannot take them back, when each step ran and when it was recorded. */
@Agent({ name: 'ledger', description: 'Takes steps, and notes each in a file' })
class LedgerAgent {
  @Skill({ id: 'take_steps', description: 'Takes some steps', input: Work, effects: 'keyed' })
  async takeSteps(task: TaskContext<z.infer<typeof Work>>): Promise<{ sum: number }> {
    let sum = 0;
    for (let n = 1; n <= task.input.steps; n++) {
      const note = (what: 'ran' | 'recorded', at = Date.now()): void =>
        appendFileSync(process.env.LEDGER_FILE!, `${task.id}/${n} ${what} ${at}\n`);
      sum += await task.step(`step-${n}`, () => {
        note('ran');
        return sleep(task.input.ms, n);
      });
      note('recorded');
    }
    return { sum };
  }

  @Skill({
    id: 'take_turn',
    description: 'Uses an account that few may use at once',
    input: Turn,
    effects: 'keyed',
    concurrency: { limit: TURNS_AT_ONCE, key: ({ account }) => account },
  })
  async takeTurn(task: TaskContext<z.infer<typeof Turn>>): Promise<string> {
    await task.step('use', async () => {
      const from = Date.now();
      await sleep(task.input.ms);
      appendFileSync(process.env.TURNS_FILE!, `${task.input.account} ${from} ${Date.now()}\n`);
    });
    return 'Used';
  }

  @Skill({ id: 'copy_file', description: 'Stores a copy of a file', effects: 'none' })
  copyFile(task: TaskContext) {
    return task.files.put(task.files.open(task.content.files[0]!), { filename: 'copy' });
  }

  @Skill({ id: 'close_books', description: 'Closes the books', examples: ['Close the books'], effects: 'keyed' })
  async closeBooks(task: TaskContext): Promise<string> {
    await task.step('close', (key) => noteEffect(`${task.contextId}/closing`, key, 'ledger'));
    return 'Closed';
  }
}

export default defineApp({ agents: [LedgerAgent] }).serveIfMain(import.meta.url);
