import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import type { Run, UploadedFile } from '#api';
import type { Environment } from '#config';
import { eventually } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';
import copier from '../copier.js';
import type { Lab } from '../lab.js';
import { ensure, peakMiB, timed } from '../probes.js';
import type { Scenario } from '../scenario.js';
import { startSeaweedFs } from '../seaweedfs.js';

async function upload(url: string, headers: Record<string, string>, mebibytes: number): Promise<UploadedFile> {
  const digest = createHash('sha256');
  function* pieces() {
    for (let piece = 0; piece < mebibytes; piece++) {
      const bytes = randomBytes(2 ** 20);
      digest.update(bytes);
      yield bytes;
    }
  }
  const sending = request(`${url}/api/v1/files?filename=large.bin`, { method: 'POST', headers });
  const [[response]] = await Promise.all([once(sending, 'response'), pipeline(pieces, sending)]);
  const uploaded = (await json(response as IncomingMessage)) as UploadedFile;
  ensure(uploaded.sha256 === digest.digest('hex'), `The upload gave ${JSON.stringify(uploaded)}`);
  return uploaded;
}

async function roundTrip({ network, effort }: Lab, env: Environment) {
  const front = await network.spawnReplica(orchestrator, env);
  const { url } = front;
  const entry = fileURLToPath(new URL('../copier.js', import.meta.url));
  const back = await network.spawnReplica(copier, { ...env, ORCHESTRATOR_URL: url }, entry);
  await eventually(async () => (await network.fetch('/api/v1/agents/copier', { url })).ok);
  const token = await network.token({ sub: 'sender' });
  const headers = { authorization: `Bearer ${token}` };

  const ms = await timed(async () => {
    const sent = await upload(url, headers, effort.smoke ? 8 : 1024);
    const body = { skill: 'copier/copy', files: [{ url: sent.url }] };
    const run = await network.json<Run>('/api/v1/ask', { url, token, body });
    const copy = run.steps[0]?.files?.[0]?.url;
    ensure(copy !== undefined, `The run gave no file: ${run.answer}`);
    const digest = createHash('sha256');
    for await (const bytes of (await fetch(copy, { headers })).body!) digest.update(bytes as Uint8Array);
    ensure(digest.digest('hex') === sent.sha256, 'The file came back changed');
  });
  const figures = { orchestratorPeakMiB: await peakMiB(front), agentPeakMiB: await peakMiB(back), seconds: ms / 1000 };
  await network.json('/api/v1/erasures', { url, body: { subject: 'sender' } });
  ensure((await network.database.query('SELECT FROM rookery.files')).length === 0, 'Erasure left a file');
  await back.stop();
  await front.stop();
  return figures;
}

async function onSeaweedFs(lab: Lab) {
  const seaweed = await startSeaweedFs().catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    console.log("S3 is left out: it needs SeaweedFS's `weed` on the PATH");
  });
  return seaweed && roundTrip(lab, seaweed.env).finally(seaweed.close);
}

export default {
  title: 'a 1 GiB file from a client through the orchestrator to a skill, and a copy back',
  async run(lab) {
    const rows: Record<string, Awaited<ReturnType<typeof roundTrip>>> = {};
    for (const [name, measure] of lab.chosen({ PostgreSQL: () => roundTrip(lab, {}), S3: () => onSeaweedFs(lab) })) {
      const figures = await measure();
      if (figures) rows[name] = figures;
    }
    const targets = Object.entries(rows).map(([store, { orchestratorPeakMiB, agentPeakMiB }]) => {
      return {
        name: `peak MiB of a process on ${store}`,
        value: Math.max(orchestratorPeakMiB, agentPeakMiB),
        atMost: 300,
      };
    });
    return { rows, targets };
  },
} satisfies Scenario;
