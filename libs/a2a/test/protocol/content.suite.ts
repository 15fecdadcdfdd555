import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startNetwork, type TestNetwork } from '#testing';
import type { Metadata, Part, Task } from '../../../protocol/src/model.js';
import { mirror } from './mirror.js';
import { onWire, partsField, partsOnWire, RawClient } from './raw-client.js';
import { messageFor, type Wire, WIRES } from './sdk-client.js';

const MAX_REQUEST_BYTES = 8 * 1024 * 1024;
const FILE = randomBytes(5 * 1024 * 1024).toString('base64');
const HTTP_WIRES = WIRES.filter(({ binding }) => binding !== 'GRPC');

let network: TestNetwork;
let client: RawClient;

beforeAll(async () => {
  network = await startNetwork({
    apps: [mirror],
    env: { MAX_REQUEST_BYTES: String(MAX_REQUEST_BYTES), MAX_JSON_OBJECTS: '2000' },
  });
  client = new RawClient(network, await network.token());
});
afterAll(async () => {
  client.close();
  await network.close();
});

/** With sorted keys. Unlike `toEqual`, it sees a `__proto__` key as any other. */
function canonical(value: unknown): string {
  const sorted = (item: object) => Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_key, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item) ? sorted(item) : item,
  );
}

/** What came back and what should have: the answer in the wire's own form, and the stored task in 1.0's. */
async function roundTrip(wire: Wire, parts: Part[], metadata: Metadata) {
  const { task, error } = await client.send(wire, onWire(wire, messageFor('reflect', { parts, metadata })));
  if (!task) throw new Error(error?.message);
  const stored = await network.call<Task>('mirror', 'GetTask', { id: task.id });
  const views = [task, stored].map(({ artifacts, history }) => [artifacts?.[0]?.parts, history?.[0]?.metadata]);
  return { got: canonical(views), sent: canonical([partsOnWire(wire, parts), parts].map((form) => [form, metadata])) };
}

function contentFor({ binding }: Wire) {
  const awkward = ['\0', '\uFEFF', '\u2028', '\r\n', '"', '\\', '[', '}', '🐦', '__proto__', 'constructor', 'toJSON'];
  const loneSurrogates = binding === 'GRPC' ? [] : ['\uD800', '\uDFFF'];
  const piece = fc.oneof(fc.constantFrom(...awkward, ...loneSurrogates), fc.string({ unit: 'grapheme', maxLength: 3 }));
  const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
  const objectOf = (value: fc.Arbitrary<unknown>) =>
    fc.array(fc.tuple(text, value), { minLength: 1, maxLength: 3 }).map((entries) => Object.fromEntries(entries));
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  const { json } = fc.letrec<{ json: unknown }>((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, false, 0, {}),
      number,
      text,
      fc.array(tie('json'), { maxLength: 3 }),
      objectOf(tie('json')),
    ),
  }));
  const metadata = objectOf(json);
  const about = { filename: text.map((name) => `${name}.bin`), mediaType: fc.constant('image/png'), metadata };
  const part = fc.oneof(
    fc.record({ text, metadata }, { requiredKeys: ['text'] }),
    fc.record({ data: json, metadata }, { requiredKeys: ['data'] }),
    fc.record(
      { raw: fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64')), ...about },
      { requiredKeys: ['raw'] },
    ),
    fc.record({ url: fc.constant('https://files.invalid/a b?c=d#é'), ...about }, { requiredKeys: ['url'] }),
  );
  return [fc.array(part, { minLength: 1, maxLength: 6 }), metadata] as const;
}

describe.each(WIRES)('content over $binding $version', (wire) => {
  it('comes back exactly, whatever it is', async () => {
    const property = fc.asyncProperty(...contentFor(wire), async (parts, metadata) => {
      const { got, sent } = await roundTrip(wire, parts, metadata);
      expect(got).toBe(sent);
    });
    await fc.assert(property, { seed: 20_270_102, numRuns: 25 });
  });

  it('keeps what databases and codecs tend to lose', async () => {
    const text = wire.binding === 'GRPC' ? '\0🐦' : '\0\uD800🐦';
    const data = JSON.parse('{"__proto__":{"admin":true}}') as object;
    const parts = [{ text }, { text: '' }, { data: null }, { data }, { raw: '' }];
    const { got, sent } = await roundTrip(wire, parts, { [text]: text });
    expect(got).toBe(sent);
  });

  it('counts neither numbers nor brackets in text as objects', async () => {
    const parts = [{ text: '"{['.repeat(2001) }, { data: { a: Array.from({ length: 2001 }, (_, n) => n) } }];
    const { got, sent } = await roundTrip(wire, parts, { a: 1 });
    expect(got).toBe(sent);
  });

  it('carries a 5 MiB file', async () => {
    const parts = [{ raw: FILE }];
    const { task } = await client.send(wire, onWire(wire, messageFor('reflect', { parts })));
    expect(isDeepStrictEqual(task?.artifacts[0]?.parts, partsOnWire(wire, parts))).toBe(true);
  });
});

const countTasks = async () => (await network.database.query('SELECT FROM rookery.tasks')).length;
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

describe.each(WIRES)('invalid input over $binding $version', (wire) => {
  const parts = partsField(wire);
  const invalid = wire.binding === 'GRPC' ? 3 : wire.binding === 'HTTP+JSON' && wire.version === '1.0' ? 400 : -32602;
  const valid = () => onWire(wire, messageFor('reflect'));

  const faults: [name: string, fields: object, named: RegExp][] = [
    ['no parts', { [parts]: [] }, /^message\.(parts|content): /],
    ['an empty part', { [parts]: [{}] }, /^message\.parts\[0\]: .*exactly one/],
    [
      '1,001 parts',
      { [parts]: Array.from({ length: 1001 }, () => ({ text: 'a' })) },
      /^message\.(parts|content): .*1000/,
    ],
    ['a flood of tiny objects', { [parts]: Array.from({ length: 2001 }, () => ({})) }, /more than 2000 objects/],
    ['a flood of tiny lists', { metadata: { a: Array.from({ length: 2001 }, () => []) } }, /more than 2000 objects/],
    ['an unknown role', { role: 'BOSS' }, /^message\.role: /],
    ['no messageId', { messageId: '' }, /^message\.messageId: is required/],
    ['a long messageId', { messageId: 'a'.repeat(257) }, /^message\.messageId: .*256/],
    ['U+0000 in an identifier', { contextId: 'a\0' }, /^message\.contextId: /],
    ['deep metadata', { metadata: JSON.parse(nested(120)) as object }, /^message\.metadata\.a.*100 deep/],
  ];
  const jsonFaults: typeof faults = [
    ['a number as text', { [parts]: [{ text: 42 }] }, /^message\.parts\[0\]\.text: expected string/],
    ['a list as metadata', { metadata: [] }, /^message\.metadata: /],
    ['a lone surrogate in an identifier', { taskId: '\uD800' }, /^message\.taskId: /],
  ];

  it.each(wire.binding === 'GRPC' ? faults : [...faults, ...jsonFaults])(
    'is refused by name: %s',
    async (_name, fields, named) => {
      const before = await countTasks();
      const { error } = await client.send(wire, { ...valid(), ...fields });
      expect(error).toMatchObject({ code: invalid, message: expect.stringMatching(named) });
      expect(await countTasks()).toBe(before);
    },
  );

  it("is refused if its contextId is not its task's", async () => {
    const { taskId } = await network.send('mirror', 'hello', { skill: 'ask' });
    const { error } = await client.send(wire, { ...valid(), taskId, contextId: 'another' });
    expect(error).toMatchObject({ code: invalid, message: expect.stringContaining('contextId') });
  });

  it('is refused past the size limit', async () => {
    const { error } = await client.send(wire, { ...valid(), [parts]: [{ text: 'a'.repeat(MAX_REQUEST_BYTES) }] });
    expect(error?.message).toContain(String(MAX_REQUEST_BYTES));
  });
});

it.each(HTTP_WIRES)('refuses JSON 10,000 deep, and a number out of range, over $binding $version', async (wire) => {
  const withMetadata = (json: string) =>
    JSON.stringify(onWire(wire, messageFor('reflect', { metadata: '?' }))).replace('"?"', json);
  expect((await client.send(wire, withMetadata(nested(10_000)))).error?.message).toMatch(
    /^message\.metadata.*100 deep/,
  );
  expect((await client.send(wire, withMetadata('{"n":1e999}'))).error?.message).toMatch(
    /^message\.metadata\.n: .*finite/,
  );
});

it('refuses bytes that are no gRPC message', async () => {
  const { error } = await client.send({ binding: 'GRPC', version: '1.0' }, Buffer.from([0x12, 0xff]));
  expect(error).toEqual({ code: 3, message: 'The request is not a valid message for SendMessage' });
});

describe('a JSON-RPC request', () => {
  const answerTo = async (...request: Parameters<RawClient['post']>) => {
    const response = await client.post(...request);
    return { status: response.status, ...((await response.json()) as object) };
  };
  const envelope = (fields: object) => JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ListTasks', ...fields });

  it.each([
    ['broken JSON', '{"jsonrpc":', -32700],
    ['bytes that are not UTF-8', Buffer.from([0x22, 0xff, 0x22]), -32700],
    ['a batch', `[${envelope({})}]`, -32600],
    ['another jsonrpc', envelope({ jsonrpc: '1.0' }), -32600],
    ['an object as its id', envelope({ id: {} }), -32600],
    ["a method from Object's prototype", envelope({ method: 'constructor' }), -32601],
    ['a list as params', envelope({ params: [] }), -32602],
  ])('with %s gets its error code', async (_name, body, code) => {
    expect(await answerTo('', body)).toMatchObject({ status: 200, error: { code } });
  });

  it('may use snake_case, enum numbers, nulls, unknown fields, URL-safe base64, a BOM and a trailing slash', async () => {
    const message = {
      message_id: 'loose',
      role: 1,
      task_id: null,
      colour: 'red',
      parts: [{ raw: '-_8', media_type: 'a/b' }],
    };
    const body = envelope({ method: 'SendMessage', params: { message, configuration: { history_length: '1' } } });
    const history = [{ messageId: 'loose', role: 'ROLE_USER', parts: [{ raw: '+/8=', mediaType: 'a/b' }] }];
    expect(await answerTo('/', `\uFEFF${body}`)).toMatchObject({ result: { task: { history } } });
  });

  it('is 0.3 without a version, and is told what to send', async () => {
    const withVersion = (version: string) => answerTo('', envelope({}), undefined, { 'a2a-version': version });
    expect(await withVersion('')).toMatchObject({
      error: { code: -32601, message: expect.stringContaining('A2A-Version: 1.0') },
    });
    expect(await withVersion('1.0.1')).toHaveProperty('result');
    expect(await withVersion('2.0')).toMatchObject({ id: 1, error: { code: -32009 } });
  });

  it('must be declared as JSON', async () => {
    expect(await answerTo('', envelope({}), undefined, { 'content-type': 'text/plain' })).toMatchObject({
      status: 415,
    });
  });

  it('is read in chunks of any size, up to the limit', async () => {
    const chunked = (...chunks: string[]) => new Blob(chunks).stream();
    expect(await answerTo('', chunked(...envelope({}).split('')))).toHaveProperty('result');
    expect(await answerTo('', chunked(' '.repeat(MAX_REQUEST_BYTES), envelope({})))).toMatchObject({ status: 413 });
  });
});
