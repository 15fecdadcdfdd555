import type { Writable } from 'node:stream';
import type { EventStream, NumberedEvent } from '#runtime';

/**
 * Writes a stream to a client at the client's pace, and returns when either ends. It gives `stalled` if the client
 * took nothing for `stallMs`, and leaves the connection to the caller.
 */
export async function pump<Event>(
  stream: EventStream<Event>,
  client: Writable,
  encode: (event: NumberedEvent<Event>) => unknown,
  stallMs: number,
): Promise<'ended' | 'stalled'> {
  client.once('close', () => stream.close());
  try {
    if (client.destroyed) return 'ended';
    for await (const event of stream) {
      if (client.destroyed) break;
      if (!client.write(encode(event)) && !(await drains(client, stallMs))) return 'stalled';
    }
    return 'ended';
  } finally {
    stream.close();
  }
}

export function onClosed(client: Writable, listener: () => void): void {
  if (client.destroyed) listener();
  else client.once('close', listener);
}

export function drains(client: Writable, withinMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (drained: boolean) => {
      clearTimeout(timer);
      client.off('drain', onDrain).off('close', onDrain);
      resolve(drained);
    };
    const onDrain = () => settle(true);
    const timer = setTimeout(settle, withinMs, false);
    client.on('drain', onDrain).on('close', onDrain);
  });
}
