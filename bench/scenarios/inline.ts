import { randomBytes, randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { request } from 'undici';
import type { Run } from '#api';
import type { Part, Task } from '#protocol';
import type { Lab, Server } from '../lab.js';
import { percentile } from '../load/round.js';
import { ensure } from '../probes.js';
import type { Scenario } from '../scenario.js';

const SIZES = { '100 kB': 100_000, '1 MiB': 2 ** 20, '10 MiB': 10 * 2 ** 20 };
const WORDS = Array.from({ length: 5000 }, (_, n) => randomBytes(1 + (n % 4)).toString('hex'));
const word = () => WORDS[Math.floor(Math.random() * WORDS.length)]!;

/** Each gives new content of about so many bytes, since a file that was sent before is not stored again. */
const KINDS: Record<string, (bytes: number) => Part> = {
  file: (bytes) => ({ raw: randomBytes(bytes).toString('base64'), mediaType: 'application/octet-stream' }),
  text: (bytes) => ({
    text: Array.from({ length: bytes / 6 }, (_, n) => word() + (n % 12 ? ' ' : '\n'))
      .join('')
      .trim(),
  }),
  data: (bytes) => ({
    data: Array.from({ length: bytes / 70 }, (_, id) => ({ id, name: word(), tags: [word(), word()], price: id / 4 })),
  }),
};

/** One way to the probe agent, which returns the parts that it is sent. */
interface Way {
  url: string;
  body(part: Part): object;
  returned(answer: unknown): unknown;
}

const contentOf = ({ raw, text, data }: Part = {}) => raw ?? data ?? text;

async function direct(server: Server): Promise<Way> {
  return {
    url: `${await server.urlOf('probe')}/agents/probe`,
    body(part) {
      const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [part] };
      return { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
    },
    returned: (answer) => contentOf((answer as { result?: { task: Task } }).result?.task.artifacts?.[0]?.parts[0]),
  };
}

async function orchestrated(server: Server): Promise<Way> {
  return {
    url: `${await server.urlOf('orchestrator')}/api/v1/ask`,
    body: (part) => ({ skill: 'probe/probe', ...(part.raw ? { files: [part] } : part) }),
    returned(answer) {
      const { steps, answer: text } = answer as Run;
      return steps[0]?.files?.[0]?.raw ?? steps[0]?.data ?? text;
    },
  };
}

/** From the request's first byte to the answer's last. The client serializes before that, and parses after. */
async function roundTripMs(way: Way, token: string, part: Part): Promise<number> {
  const headers = { authorization: `Bearer ${token}`, 'a2a-version': '1.0', 'content-type': 'application/json' };
  const body = Buffer.from(JSON.stringify(way.body(part)));
  const chunks: Buffer[] = [];
  const start = performance.now();
  for await (const chunk of (await request(way.url, { method: 'POST', headers, body })).body)
    chunks.push(chunk as Buffer);
  const ms = performance.now() - start;
  const answer = Buffer.concat(chunks).toString();
  const isSame = isDeepStrictEqual(way.returned(JSON.parse(answer)), contentOf(part));
  ensure(isSame, `The part came back changed from ${way.url}: ${answer.slice(0, 300)}`);
  return ms;
}

/** Of three trips for each round, or of those that fit in a round's time. The first only warms up, unless it is alone. */
async function medianOfTrips({ effort }: Lab, trip: () => Promise<number>): Promise<number> {
  const samples: number[] = [];
  const until = performance.now() + effort.seconds * 1000;
  do samples.push(await trip());
  while (samples.length <= 3 * effort.rounds && performance.now() < until);
  return percentile(samples.slice(Math.min(1, samples.length - 1)), 0.5);
}

export default {
  title: 'One inline part, there and back: median ms',
  async run(lab) {
    const ways = {
      Rookery: await direct(lab.rookery),
      'SDK in memory': await direct(lab.peerInMemory),
      'through the orchestrator': await orchestrated(lab.rookery),
    };
    const [token = ''] = await lab.tokens();
    const rows: Record<string, Record<string, number>> = {};
    for (const [kind, partOf] of lab.chosen(KINDS)) {
      for (const [size, bytes] of Object.entries(SIZES)) {
        const row: Record<string, number> = (rows[`${kind}, ${size}`] = {});
        for (const [name, way] of Object.entries(ways)) {
          const part = () => partOf(lab.effort.smoke ? SIZES['100 kB'] : bytes);
          row[name] = await medianOfTrips(lab, () => roundTripMs(way, token, part()));
        }
      }
    }
    const file = rows['file, 10 MiB'];
    const name = 'time for a 10 MiB file over the SDK in memory';
    const targets = file ? [{ name, value: file.Rookery! / file['SDK in memory']!, atMost: 1 }] : [];
    return { rows, targets };
  },
} satisfies Scenario;
