import { randomBytes, randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { file } from '#agent';
import type { Task } from '#protocol';
import type { Lab } from '../lab.js';
import { besideEchoes, ensure, medianMs, residentMiB } from '../probes.js';
import type { Scenario, Target } from '../scenario.js';
import interviewer from '../interviewer.js';

type Job = (size: number) => Promise<void>;

async function sendFile({ network, rookery }: Lab): Promise<Job> {
  const url = await rookery.urlOf('probe');
  return async (mebibytes) => {
    const sent = file(randomBytes(Math.ceil(mebibytes * 2 ** 20)), { mediaType: 'application/octet-stream' });
    const { files } = await network.send('probe', sent, { url });
    ensure(files[0]?.raw === sent.files[0]?.raw, 'The file came back changed');
  };
}

/** It asks for no history, since answers that each held all of it would add up to its square. */
async function converse({ network }: Lab, url: string, turns: number): Promise<void> {
  let task: Task | undefined;
  for (let turn = 1; turn <= turns; turn++) {
    const message = {
      messageId: randomUUID(),
      role: 'ROLE_USER',
      taskId: task?.id,
      parts: [{ text: turn < turns ? `Answer ${turn}` : 'stop' }],
    };
    ({ task } = await network.call<{ task: Task }>(
      'interviewer',
      'SendMessage',
      { message, configuration: { historyLength: 0 } },
      { url },
    ));
  }
  ensure(task?.artifacts?.[0]?.parts[0]?.data === turns - 2, 'Some turns were lost');
}

async function runChain({ network, rookery }: Lab): Promise<Job> {
  const [url] = await Promise.all([rookery.urlOf('orchestrator'), rookery.urlOf('probe')]);
  return async (length) => {
    const steps = Array.from({ length }, (_, n) => ({
      id: `s${n}`,
      skill: 'probe',
      needs: n ? [`s${n - 1}`] : [],
      input: { count: n ? `\${steps.s${n - 1}.data.count + 1}` : 1 },
    }));
    const body = { description: 'Counts', steps, output: `\${steps.s${length - 1}.data.count}` };
    await network.json('/api/v1/workflows/chain', { url, method: 'PUT', body });
    const { output } = await network.json<{ output: number }>('/api/v1/workflows/chain/runs', { url, body: {} });
    ensure(output === length, `The chain counted to ${output}`);
  };
}

export default {
  title: 'Ten times the input: a file, a task of many turns, a workflow of many steps',
  async run(lab) {
    const entry = fileURLToPath(new URL('../interviewer.js', import.meta.url));
    const asker = await lab.network.spawnReplica(interviewer, {}, entry);
    const scale = lab.effort.smoke ? 0.05 : 1;
    const cases = [
      { unit: 'MiB', small: scale, job: await sendFile(lab), server: await lab.processOf('probe') },
      { unit: 'turns', small: 100 * scale, job: (turns: number) => converse(lab, asker.url, turns), server: asker },
      { unit: 'steps', small: 100 * scale, job: await runChain(lab), server: await lab.processOf('orchestrator') },
    ];

    const rows: Record<string, { ms: number }> = {};
    const targets: Target[] = [];
    for (const { unit, small, job, server } of cases) {
      const measure = async (size: number): Promise<number> => {
        const figures = async () => ({
          ms: await medianMs(lab.effort.rounds, () => job(size)),
          residentMiB: await residentMiB(server),
        });
        return (rows[`${size} ${unit}`] = await besideEchoes(lab, figures)).ms;
      };
      const base = await measure(small);
      targets.push({ name: `time for ten times the ${unit}`, value: (await measure(small * 10)) / base, atMost: 12 });
    }
    await asker.stop();
    return { rows, targets };
  },
} satisfies Scenario;
