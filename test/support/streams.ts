import { randomUUID } from 'node:crypto';
import type { Artifact, Task } from '#protocol';
import { serverSentEvents } from '#testing';

export const script = (steps: object) => ({ script: steps });

export const messageOf = (data, fields = {}) => ({
  messageId: randomUUID(),
  role: 'ROLE_USER',
  parts: [{ data }],
  ...fields,
});

/** The events of a JSON-RPC stream, each with its `id`. Leaving the loop hangs up. */
export async function openStream(network, agent, method, params, { url = network.app(agent).url, headers = {} } = {}) {
  const body = { jsonrpc: '2.0', id: 1, method, params };
  const response = await network.fetch(`/agents/${agent}`, {
    url,
    body,
    headers: { 'a2a-version': '1.0', ...headers },
  });
  if (!response.headers.get('content-type').startsWith('text/event-stream')) throw new Error(await response.text());
  return (async function* () {
    for await (const { id, data } of serverSentEvents(response)) {
      const { result, error } = JSON.parse(data);
      if (error) throw new Error(error.message);
      yield { id, ...result };
    }
  })();
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** The texts of the chunks that a snapshot or an update holds. */
export function chunksIn({ task, artifactUpdate }: { task?: Task; artifactUpdate?: { artifact: Artifact } }) {
  const artifacts = task?.artifacts ?? (artifactUpdate ? [artifactUpdate.artifact] : []);
  return artifacts.flatMap(({ parts }) => parts.map(({ text }) => text));
}

export const upTo = (last: number) => Array.from({ length: last }, (_, index) => `${index + 1},`);

export const times = <Result>(count: number, work: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));
