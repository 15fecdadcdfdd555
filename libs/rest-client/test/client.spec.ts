import { Agent, defineApp, Skill } from 'rookery';
import { RookeryClient } from 'rookery/client';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import orchestrator from '../../../apps/orchestrator/src/main.js';

let bookings = 0;

@Agent({ name: 'desk', description: 'Books and counts' })
class Desk {
  @Skill({ id: 'book', description: 'Books', effects: 'keyed' })
  book() {
    return `Booking ${++bookings}`;
  }

  @Skill({ id: 'count', description: 'Counts aloud', effects: 'none' })
  async count(task) {
    await task.stream(async function* () {
      yield* ['one ', 'two ', 'three'];
    });
  }
}

let network: TestNetwork;
let token: string;
beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Desk] })] });
  token = await network.token();
});
afterAll(() => network.close());

/** The first request is served, and its answer is lost. */
const losingOnce = () =>
  vi.fn<typeof fetch>(fetch).mockImplementationOnce(async (...request) => {
    await (await fetch(...request)).text();
    throw new TypeError('fetch failed');
  });

it('sends a request again when its answer is lost, and it acts once', async () => {
  const client = new RookeryClient({ url: `${network.url}/`, token, fetch: losingOnce() });
  expect([(await client.ask({ skill: 'book', text: 'now' })).answer, bookings]).toEqual(['Booking 1', 1]);
});

it('does not repeat a POST that could act twice', async () => {
  const client = new RookeryClient({ url: network.url, token, fetch: losingOnce() });
  await expect(client.post('/clients', { name: 'robot', scopes: ['a2a'] })).rejects.toMatchObject({ status: 0 });
  expect(await client.list('/clients')).toHaveLength(1);
});

it('takes a deletion whose answer was lost as done, and gives each mistake its line', async () => {
  const { workflows } = new RookeryClient({ url: network.url, token });
  await expect(workflows.check('tally', 'steps:\n  - id: a\n    skil: count\n')).rejects.toMatchObject({
    problem: { errors: expect.arrayContaining([expect.objectContaining({ line: 3 })]) },
  });
  await workflows.save('tally', 'steps: [{ id: a, skill: count }]');
  await new RookeryClient({ url: network.url, token, fetch: losingOnce() }).workflows.delete('tally');
  await expect(workflows.delete('tally')).rejects.toMatchObject({ status: 404 });
  expect(() => workflows.delete('..')).toThrow('no name');
});

it('renews a refused token once for all the requests that it failed', async () => {
  const source = vi.fn<(refused?: string) => string>((refused) => (refused ? token : 'stale'));
  const client = new RookeryClient({ url: network.url, token: source });
  await Promise.all([client.runs.list(), client.conversations.list(), client.agents.list()]);
  expect(source.mock.calls).toEqual([[undefined], ['stale']]);
  await expect(new RookeryClient({ url: network.url, token: 'stale' }).runs.list()).rejects.toMatchObject({
    status: 401,
  });
});

it('resumes a stream that breaks within an event, and gives each event once', async () => {
  const breaking = vi
    .fn<typeof fetch>(fetch)
    .mockImplementationOnce(fetch)
    .mockImplementationOnce(async (...request) => {
      const response = await fetch(...request);
      const text = await response.text();
      return new Response(text.slice(0, text.indexOf('two ')), response);
    });
  const events = [];
  for await (const event of new RookeryClient({ url: network.url, token, fetch: breaking }).stream({
    skill: 'count',
    text: 'go',
  }))
    events.push(event);
  const streamed = events.flatMap((event) =>
    event.type === 'artifact' ? event.artifact.parts.map(({ text }) => text) : [],
  );
  expect([streamed.join(''), breaking.mock.calls.length]).toEqual(['one two three', 3]);
  expect(events.at(-1)).toMatchObject({ type: 'run', run: { state: 'completed' } });
});
