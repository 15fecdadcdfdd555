import { PassThrough } from 'node:stream';
import { expect, it } from 'vitest';
import { pump } from '../src/bindings/event-stream.js';

function chunks(count: number) {
  return {
    pulled: 0,
    closed: false,
    close() {
      this.closed = true;
    },
    async *[Symbol.asyncIterator]() {
      while (this.pulled < count) yield { id: ++this.pulled, event: 'x'.repeat(4096) };
    },
  };
}

it('reads no further than a stalled client has room for, and then gives it up', async () => {
  const stream = chunks(5000);
  expect(await pump(stream, new PassThrough({ highWaterMark: 16_384 }), ({ event }) => event, 10)).toBe('stalled');
  expect(stream.pulled).toBeLessThan(10);
  expect(stream.closed).toBe(true);
});

it('gives a client that reads every event', async () => {
  let received = 0;
  const client = new PassThrough({ highWaterMark: 1 }).on('data', (chunk: Buffer) => (received += chunk.length));
  expect(await pump(chunks(100), client, ({ event }) => event, 30_000)).toBe('ended');
  expect(received).toBe(100 * 4096);
});

it('stops waiting when the client leaves', async () => {
  const stream = chunks(5000);
  const client = new PassThrough({ highWaterMark: 1 });
  setImmediate(() => client.destroy());
  expect(await pump(stream, client, ({ event }) => event, 30_000)).toBe('ended');
  expect(stream.closed).toBe(true);
});
