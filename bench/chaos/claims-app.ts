import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, defineApp, Skill, type TaskContext, TaskFailure } from 'rookery';
import { ChatModel } from 'rookery/model';
import { z } from 'zod';
import { noteEffect } from './effects.js';

const Claim = z.object({ claim: z.string(), sleepMs: z.int(), decideInMs: z.int().optional(), fails: z.boolean() });
type Claim = z.infer<typeof Claim>;

const fileOf = (name: string) => join(process.env.CLAIMS_FOLDER!, name);

/** Notes an effect or an outcome beside the shop's, under a business key that must always get the same value. */
function note(businessKey: string, value: unknown): void {
  noteEffect(businessKey, value, 'claims');
}

@Agent({ name: 'claims', description: 'Waits in every way, and notes what each execution saw' })
class Claims {
  constructor(private readonly model: ChatModel) {}

  @Skill({
    id: 'settle_claim',
    description: 'Sleeps, pays, and waits for a callback and an approval',
    input: Claim,
    effects: 'keyed',
  })
  async settle(task: TaskContext<Claim>): Promise<string> {
    const { claim, sleepMs, decideInMs, fails } = task.input;
    const until = task.receivedAt.getTime() + sleepMs;
    await task.sleep('nap', new Date(until));
    if (Date.now() < until) note(`${claim}/early`, until);

    await task.step('hold', (key) => note(`${claim}/hold`, key), { undo: (_, key) => note(`${claim}/release`, key) });
    const settled = await task.callback('settled');
    const pay = (key: string): void => {
      note(`${claim}/payment`, key);
      // The client must never read half of it.
      writeFileSync(fileOf(`${process.pid}`), new URL(settled.url).pathname);
      renameSync(fileOf(`${process.pid}`), fileOf(`callback-${claim}`));
    };
    await task.step('pay', pay, { undo: (_, key) => note(`${claim}/reversal`, key) });
    note(`${claim}/settlement`, await settled.wait());

    const { outcome } = await task.approval('manager', { text: claim, scope: 'claims:approve', timeout: decideInMs });
    note(`${claim}/decision`, outcome);
    if (fails) throw new TaskFailure('The books are closed');
    return 'Settled';
  }

  @Skill({ id: 'assess', description: 'Asks a model', input: z.object({ calls: z.int() }), effects: 'none' })
  async assess(task: TaskContext<{ calls: number }>): Promise<string> {
    for (let n = 0; n < task.input.calls; n++) {
      const request = { instructions: 'Assess the claim.', input: task.contextId, required: true } as const;
      note(`${task.contextId}/opinion-${n}`, await this.model.step(task, `opinion-${n}`, request));
    }
    return 'Assessed';
  }

  @Skill({ id: 'tick', description: 'Is started by a schedule', effects: 'none' })
  tick(): string {
    return 'Tock';
  }
}

export default defineApp({ agents: [Claims] }).serveIfMain(import.meta.url);
