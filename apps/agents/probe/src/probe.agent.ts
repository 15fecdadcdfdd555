import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, Chunk, Content, Skill, type TaskContext, TaskFailure, TaskRejection } from 'rookery';
import { z } from 'zod';

const amount = z
  .int()
  .min(0)
  .max(2 ** 24)
  .optional();
const Script = z.object({
  sleepMs: amount,
  chunks: amount,
  everyMs: amount,
  chunkBytes: amount,
  ask: z.string().optional(),
  fail: z.string().optional(),
});
type Script = z.infer<typeof Script>;

@Agent({ name: 'probe', description: 'Does what a test tells it to', version: '1.0.0' })
export class ProbeAgent {
  @Skill({
    id: 'probe',
    description: 'Returns the parts it was sent, or follows the script in the first of them',
    effects: 'none',
  })
  async probe(task: TaskContext): Promise<Content | undefined> {
    const { data } = task.message.parts[0] ?? {};
    if (typeof data !== 'object' || data === null || !('script' in data)) return task.content;
    const { data: script, error } = Script.safeParse(data.script);
    if (error) throw new TaskRejection(`Invalid script: ${z.prettifyError(error)}`);

    const { sleepMs, chunks, ask, fail } = script;
    // A step, so that the turn after a question does not wait again.
    if (sleepMs) await task.step('sleep', () => sleep(sleepMs, undefined, { signal: task.signal }));
    if (chunks) await task.stream<number>((done) => count(script, done ?? 0, task.signal), { name: 'chunks' });
    if (ask !== undefined) await task.emit(await task.ask(ask), { name: 'answer' });
    if (fail !== undefined) throw new TaskFailure(fail);
    return undefined;
  }
}

async function* count(
  { chunks = 0, everyMs, chunkBytes = 0 }: Script,
  done: number,
  signal: AbortSignal,
): AsyncGenerator<Chunk<number>> {
  for (let n = done + 1; n <= chunks; n++) {
    if (everyMs) await sleep(everyMs, undefined, { signal });
    yield new Chunk(`${n},`.padEnd(chunkBytes, '.'), { checkpoint: n, last: n === chunks });
  }
}
