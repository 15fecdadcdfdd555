/** The ways in which a peer may deliver one answer, and lose it on the way. */
import fc from 'fast-check';
import { type Exchange, type Version, writerFor } from './scripted-peer.js';

const CARRIERS = ['chunks', 'late chunks', 'working', 'messages', 'messages in a task', 'closing', 'store'] as const;

export const deliveries = fc.record({
  tokens: fc.array(fc.constantFrom('Ro', 'oks', ' ', ' nest', '4', '4', '鸦', '🐦', '\n', '"'), {
    minLength: 1,
    maxLength: 6,
  }),
  carrier: fc.constantFrom(...CARRIERS),
  opensWithTask: fc.boolean(),
  thinks: fc.boolean(),
  /** What a request for a stream gets. */
  streams: fc.constantFrom('events', 'events', 'events', 'events', 'JSON', 'no such method'),
  /** After how many events the connection drops. */
  dropsAfter: fc.option(fc.nat(7), { freq: 2 }),
  /** What `GetTask` gives once the task has completed. */
  keeps: fc.constantFrom('everything', 'everything', 'the state', 'nothing'),
  ending: fc.constantFrom('', '\n\n', '\n\ndata: [DONE]\n\n', '\n\n: bye\n\n'),
  bytesPerWrite: fc.constantFrom(7, 64, 100_000),
});

export type Delivery = typeof deliveries extends fc.Arbitrary<infer Value> ? Value : never;

/** A peer that delivers so, and whether a reader has the means to get the whole answer from it. */
export function peerFor(version: Version, delivery: Delivery) {
  const { tokens, carrier, opensWithTask, thinks, streams, dropsAfter, ending, bytesPerWrite } = delivery;
  const keeps = carrier === 'store' ? 'everything' : delivery.keeps;
  const write = writerFor(version);
  const thoughts = thinks ? [{ text: 'Hmm', metadata: { adk_thought: true } }] : [];
  const messages = tokens.map((token, index) => write.message(`m${index}`, [...thoughts, token]));
  const closing = write.message('closing', [...thoughts, tokens.join('')]);
  const chunks = tokens.map((token, index) =>
    write.artifactEvent(write.artifact([...thoughts, token]), index > 0, index === tokens.length - 1),
  );
  const opening = opensWithTask ? write.taskEvent(write.task('submitted')) : write.statusEvent('working');
  const completed = write.statusEvent('completed');
  const events = {
    chunks: [opening, write.statusEvent('working', write.message('note', ['Busy'])), ...chunks, completed],
    'late chunks': [opening, completed, ...chunks],
    working: [opening, ...messages.map((message) => write.statusEvent('working', message)), completed],
    messages: messages.map(write.messageEvent),
    'messages in a task': [opening, ...messages.map(write.messageEvent), completed],
    closing: [opening, write.statusEvent('completed', closing)],
    store: [opening, completed],
  }[carrier];
  const whole = write.task(
    'completed',
    carrier === 'closing'
      ? { message: closing }
      : carrier === 'working' || carrier.startsWith('messages')
        ? { history: [write.message('request', ['Go'], 'user'), ...messages] }
        : { artifacts: [write.artifact([...thoughts, ...tokens])] },
  );
  const drops = streams === 'events' && dropsAfter !== null && dropsAfter < events.length;

  const answer = async ({ operation, response, envelope, result, error }: Exchange) => {
    if (operation === 'subscribe') return error(-32004);
    if (operation === 'get')
      return keeps === 'nothing' ? error(-32001) : result(keeps === 'everything' ? whole : write.task('completed'));
    if (operation === 'send' || streams === 'JSON') return result(write.taskEvent(whole));
    if (streams === 'no such method') return error(-32601);
    const sent = events.slice(0, drops ? dropsAfter : undefined).map((event) => `data: ${envelope(event)}`);
    const bytes = Buffer.from(sent.join('\n\n') + (drops ? '\n\n' : ending));
    response.setHeader('content-type', 'text/event-stream');
    for (let at = 0; at < bytes.length; at += bytesPerWrite) {
      await new Promise((written) => response.write(bytes.subarray(at, at + bytesPerWrite), written));
    }
    // Half a chunked body, which unlike a reset lets all that was written arrive.
    return drops ? response.socket?.end() : response.end();
  };
  const canBeFound = keeps === 'everything' && carrier !== 'messages' && dropsAfter !== 0;
  return { answer, isRecoverable: !drops || canBeFound };
}
