import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Agent, Run } from '#api';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { deliveries, peerFor } from './event-sequences.js';
import { type Exchange, startPeers, type Version, writerFor } from './scripted-peer.js';

let network: TestNetwork;
let peers: Awaited<ReturnType<typeof startPeers>>;

beforeAll(async () => {
  peers = await startPeers();
  network = await startNetwork({ apps: [orchestrator], env: { HEALTH_CHECK_INTERVAL: '1s' } });
});
afterAll(async () => {
  await network.close();
  peers.close();
});

const ask = (body: object) => network.json<Run>('/api/v1/ask', { body });
const patch = (name: string, body: object) => network.json<Agent>(`/api/v1/agents/${name}`, { method: 'PATCH', body });

async function join(version: Version, answer: (exchange: Exchange) => unknown, fields: object = {}) {
  const agent = await network.json<Agent>('/api/v1/agents', { body: { url: peers.add(version, answer), ...fields } });
  return { ...agent, run: () => ask({ text: 'Go', skill: `${agent.name}/general` }) };
}

describe.each(['1.0', '0.3'] as const)('a %s peer', (version) => {
  const write = writerFor(version);
  const streaming =
    (...events: object[]) =>
    ({ operation, response, envelope, error }: Exchange) =>
      operation === 'stream'
        ? response
            .setHeader('content-type', 'text/event-stream')
            .end(events.map((event) => `data: ${envelope(event)}\n\n`).join(''))
        : error(-32001);

  it('gives its whole answer however it sends it, or the run fails and says why', async () => {
    const cases = fc.sample(deliveries, { seed: 18, numRuns: Number(process.env.PEER_CASES ?? 80) });
    const runCases = async () => {
      for (let delivery; (delivery = cases.pop());) {
        const { answer, isRecoverable } = peerFor(version, delivery);
        const agent = await join(version, answer);
        const run = await agent.run();
        const about = JSON.stringify({ delivery, error: run.error });
        const isAnswered = isRecoverable || run.state === 'completed';
        const answered = { state: 'completed', answer: delivery.tokens.join('') };
        const failed = { state: 'failed', error: { code: expect.stringMatching(/^(lost|broken)$/) } };
        expect.soft(run, about).toMatchObject(isAnswered ? answered : failed);
        await network.fetch(`/api/v1/agents/${agent.name}`, { method: 'DELETE' });
      }
    };
    await Promise.all(Array.from({ length: 8 }, runCases));
  });

  it("has an answer that came as messages passed on to the orchestrator's A2A caller", async () => {
    const { name } = await join(
      version,
      streaming(...['Ro', 'oks'].map((token) => write.messageEvent(write.message(token, [token])))),
    );
    const message = {
      messageId: name,
      role: 'ROLE_USER',
      parts: [{ text: 'Go' }],
      metadata: { skill: `${name}/general` },
    };
    expect(await network.call('orchestrator', 'SendMessage', { message })).toMatchObject({
      task: { artifacts: [{ parts: [{ text: 'Rooks' }] }] },
    });
  });

  it.each([
    ['failed', undefined],
    ['completed', [write.message('request', ['Go'], 'user')]],
  ])('has %s when a poll finds no answer, and the history %j', async (state, history) => {
    const { run } = await join(
      version,
      ({ operation, result }) =>
        result(operation === 'get' ? write.task('completed', { history }) : write.taskEvent(write.task('submitted'))),
      { streaming: false },
    );
    expect(await run()).toMatchObject({ state, ...(state === 'failed' && { error: { code: 'lost' } }) });
  });

  it('has whole sentences kept apart', async () => {
    const said = ['Let me look.', 'It is noon.'].map((text) =>
      write.statusEvent('working', write.message(text, [text])),
    );
    const { run } = await join(version, streaming(...said, write.statusEvent('completed')));
    expect((await run()).answer).toBe('Let me look.\nIt is noon.');
  });

  it('fails a run with a part that cannot be read', async () => {
    const artifact = {
      artifactId: 'a',
      parts: [
        { text: 'Half', kind: 'text' },
        { kind: 'html', html: '<p>' },
      ],
    };
    const { run } = await join(version, streaming(write.artifactEvent(artifact), write.statusEvent('completed')));
    expect((await run()).state).toBe('failed');
  });

  /** Asks the question, and completes with its first answer. */
  async function asking(question: object) {
    const answers: Exchange['params']['message'][] = [];
    const waiting = write.task('input-required', { message: question });
    let sends = 0;
    const { run } = await join(version, ({ operation, params, result, error }) => {
      if (operation === 'subscribe') return error(-32004);
      if (operation === 'get') return result(waiting);
      if (sends++ === 0) return result(write.taskEvent(waiting));
      answers.push(params.message);
      return result(write.taskEvent(write.task('completed', { artifacts: [write.artifact(['Done'])] })));
    });
    return { asked: await run(), answers };
  }

  it("keeps a question's schema and choices on the way up, and an answer's parts and metadata on the way down", async () => {
    const form = { data: { type: 'object', required: ['seat'] }, metadata: { form: 'seat' } };
    const choices = ['aisle', 'window'];
    const { asked, answers } = await asking({ ...write.message('q', ['Which seat?', form]), metadata: { choices } });
    expect(asked).toMatchObject({ question: [{ text: 'Which seat?' }, form], questionMetadata: { choices } });
    expect((await network.getTask('orchestrator', asked.taskId)).task).toMatchObject({
      status: { message: { metadata: { choices } } },
    });

    const parts = [{ text: 'This one' }, { data: { seat: 'aisle' }, metadata: { form: 'seat' } }];
    const message = {
      messageId: asked.taskId,
      role: 'ROLE_USER',
      taskId: asked.taskId,
      parts,
      metadata: { picked: 0, force: true },
    };
    await network.call('orchestrator', 'SendMessage', { message });
    expect(answers).toMatchObject([{ parts }]);
    expect(answers[0]!.metadata).toEqual({ picked: 0 });
  });

  it.each([
    [{ text: 'yes please' }, true],
    [{ data: false }, false],
  ])("gets %j as the response to ADK's confirmation, and nothing that is unclear", async (answer, confirmed) => {
    const call = { id: 'c1', name: 'adk_request_confirmation' };
    const data = { ...call, args: { originalFunctionCall: { name: 'pay', args: { sum: 5 } } } };
    const { asked, answers } = await asking(write.message('q', [{ data, metadata: { adk_type: 'function_call' } }]));
    const { taskId } = asked;
    expect(asked.answer).toContain('pay {"sum":5}');
    expect(await ask({ taskId, text: 'yes, but 6' })).toMatchObject({ state: 'input-required', answer: asked.answer });
    expect(await ask({ taskId, ...answer, metadata: { via: 'form' } })).toMatchObject({ state: 'completed' });
    const response = { data: { ...call, response: { confirmed } }, metadata: { adk_type: 'function_response' } };
    expect(answers).toMatchObject([{ parts: [response], metadata: { via: 'form' } }]);
  });

  it('is down while it refuses its credentials', async () => {
    let valid = 'Bearer right';
    const agent = await join(
      version,
      ({ request, response, error }) =>
        request.headers.authorization === valid ? error(-32001) : response.writeHead(401).end(),
      { credentials: { type: 'bearer', token: 'wrong' } },
    );
    expect(agent).toMatchObject({
      health: 'down',
      instances: [{ problem: expect.stringContaining('refuses its credentials') }],
    });
    expect((await patch(agent.name, { credentials: { type: 'bearer', token: 'right' } })).health).toBe('healthy');
    valid = 'Bearer newer';
    await eventually(async () =>
      expect((await network.json<Agent>(`/api/v1/agents/${agent.name}`)).health).toBe('down'),
    );
  });

  it('is not asked for a stream while `streaming` is false', async () => {
    const { name, run } = await join(version, ({ operation, result }) =>
      result(write.messageEvent(write.message('m', [operation]))),
    );
    expect((await patch(name, { streaming: false })).instances).toMatchObject([{ streaming: false }]);
    expect((await run()).answer).toBe('send');
    await patch(name, { streaming: null });
    expect((await run()).answer).toBe('stream');
  });
});
