import { describe, expect, it } from 'vitest';
import { Content } from '#agent';
import { PeerError } from '#registry';
import { checkAnswer, EVENT, RESPONSES } from '../src/foreign/answers.js';
import { PythonA2aTransport } from '../src/foreign/python-a2a-transport.js';
import type { HttpReply } from '../src/transport/http-request.js';

const read = (event: unknown) => checkAnswer(EVENT, event, 32);
const saying = (...parts: unknown[]) => ({ message: { parts } });

describe("a foreign agent's event", () => {
  it.each([
    [
      { kind: 'file', file: { uri: 'https://a.example/', mimeType: 'image/png' } },
      { url: 'https://a.example/', mediaType: 'image/png' },
    ],
    [
      { text: 'a', data: null, url: null, media_type: 'text/plain' },
      { text: 'a', mediaType: 'text/plain' },
    ],
    [{ data: null }, { data: null }],
  ])('has the part %j read as %j', (given, part) => {
    expect(read(saying(given))).toEqual({ message: { messageId: '', role: 'ROLE_AGENT', parts: [part] } });
  });

  it('has a part with several contents split, so that none is lost and each is valid', () => {
    expect(read(saying({ text: '', data: { a: 1 }, url: 'https://a.example/' }))).toMatchObject({
      message: { parts: [{ url: 'https://a.example/' }, { data: { a: 1 } }] },
    });
  });

  it("may be in 0.3's form, or in snake case", () => {
    expect(read({ kind: 'status-update', task_id: 't', status: { state: 'input-required' } })).toEqual({
      statusUpdate: { taskId: 't', contextId: '', status: { state: 'TASK_STATE_INPUT_REQUIRED' } },
    });
  });

  it('keeps artifacts that have no ids apart', () => {
    const artifacts = [{ parts: [{ text: 'a' }] }, { parts: [{ text: 'b' }] }];
    const task = checkAnswer(RESPONSES.GetTask, { id: 't', status: { state: 'completed' }, artifacts }, 32);
    expect(new Set(task.artifacts!.map(({ artifactId }) => artifactId)).size).toBe(2);
  });

  it.each([
    [saying({ html: '<p>' }), 'message.parts[0]: has "html" in place of'],
    [{ message: { content: 'Hello' } }, 'message: has "content" in place of parts'],
    [{ statusUpdate: { taskId: 't', status: { state: 'done' } } }, 'statusUpdate.status.state'],
    [{ answer: 'Hello' }, 'expected one of task, message'],
  ])('is refused with the reason if it is %j', (event, reason) => {
    expect(() => read(event)).toThrow(reason);
  });
});

describe("a python-a2a agent's task", () => {
  const answer = async (status: number, task: object) => {
    const reply = { status, text: async () => JSON.stringify({ id: 't', ...task }) } as HttpReply;
    const transport = new PythonA2aTransport('http://agent.example', async () => reply, 32);
    const context = { headers: async () => ({}), signal: new AbortController().signal };
    return checkAnswer(RESPONSES.GetTask, await transport.call('GetTask', { id: 't' }, context), 32);
  };

  it.each([
    [500, { status: { state: 'failed', message: { error: 'Boom' } } }],
    [200, { status: { state: 'completed' }, artifacts: [{ parts: [{ type: 'data', data: { error: 'Boom' } }] }] }],
  ])('fails with the error of its handler (HTTP %i)', async (code, task) => {
    const { status } = await answer(code, task);
    expect([status.state, new Content(status.message!.parts).text]).toEqual(['TASK_STATE_FAILED', 'Boom']);
  });

  it('has completed if its handler gave artifacts and set no state', async () => {
    const task = await answer(200, {
      status: { state: 'submitted' },
      artifacts: [{ parts: [{ type: 'text', text: 'a' }] }],
    });
    expect(task).toMatchObject({ status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ parts: [{ text: 'a' }] }] });
  });

  it('is an error if it is not a task', async () => {
    await expect(answer(500, { role: 'agent' })).rejects.toThrow(PeerError);
  });
});
