import { Agent, defineApp, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'sleeper', description: 'Waits' })
class SleeperAgent {
  @Skill({ id: 'sleep_until', description: 'Gives the milliseconds by which it woke late', effects: 'none' })
  async sleepUntil(task: TaskContext): Promise<number> {
    await task.sleep('nap', new Date(task.text));
    return Date.now() - Date.parse(task.text);
  }

  @Skill({
    id: 'take_callbacks',
    description: 'Gives the milliseconds from each post until it went on',
    effects: 'none',
  })
  async takeCallbacks(task: TaskContext): Promise<number[]> {
    const delays: number[] = [];
    for (let round = 0; round < Number(task.text); round++) {
      const postedAt = await (await task.callback<number>(`post-${round}`)).wait();
      delays.push(await task.step(`delay-${round}`, () => Date.now() - postedAt!, { effects: 'none' }));
    }
    return delays;
  }

  @Skill({ id: 'echo', description: 'Does not wait', effects: 'none' })
  echo(task: TaskContext): string {
    return task.text;
  }
}

export default defineApp({ agents: [SleeperAgent] }).serveIfMain(import.meta.url);
