import { describe, expect, it } from 'vitest';
import { Router } from '../src/router.js';
import { card, offeredBy, selectedBy, weather } from './cards.js';

const router = new Router();
const foreign = (skill: string, description: string, agent = 'shop') =>
  card(skill, { agent, description, effects: 'unknown', routesItself: true });
const refund = foreign('refund', 'Refunds an order.');
const track = foreign('track parcel', 'Tracks a parcel.');

describe('an agent that routes by itself', () => {
  it('gets a request for two of its skills once', async () => {
    const text = 'Refund order 6 and track parcel 9';
    expect(await router.route(text, { skills: [refund, track, weather] })).toMatchObject({
      selected: [{ agent: 'shop', text }],
      questions: [],
    });
  });

  it('is one choice, however many of its skills fit', async () => {
    const twin = { ...refund, skill: 'twin' };
    const alone = await router.route('Refund an order', { skills: [refund, twin, weather] });
    expect([selectedBy(alone), offeredBy(alone)]).toEqual([['refund'], []]);

    const others = ['a', 'b'].map((skill) => ({ ...refund, agent: 'bank', skill }));
    const { questions } = await router.route('Refund an order', { skills: [refund, twin, ...others] });
    expect(questions[0]?.options.map(({ agent }) => agent)).toEqual(['shop', 'bank']);
  });
});

describe('what is like small talk, in a conversation', () => {
  const after = (skill: typeof refund, text: string) =>
    router.route(text, { skills: [skill, track], previous: { text: 'Go', skills: [skill] } });
  const enrolled = { ...weather, confirmedBy: 'agent' as const };

  it.each(['OK', '好的', '可以', 'please do', 'evening', 'Who is that?', 'Can you help me with this?'])(
    'reaches a foreign agent: "%s"',
    async (text) => expect(selectedBy(await after(refund, text))).toEqual(['refund']),
  );

  it.each([
    ['Thanks so much!', 'thanks'],
    ['好的，谢谢', 'thanks'],
    ['So what can you do?', 'capabilities'],
    ['help', 'capabilities'],
    ['Good morning!', 'greeting'],
    ['bye', 'farewell'],
  ])('is answered when it is said in full: "%s"', async (text, kind) => {
    expect((await after(refund, text)).smallTalk).toBe(kind);
  });

  it("acknowledges a Rookery agent's answer, unless it is a detail", async () => {
    for (const text of ['OK', 'Great', '好的']) expect((await after(enrolled, text)).smallTalk).toBe('thanks');
    expect(selectedBy(await after(enrolled, 'today'))).toEqual(['weather']);
  });
});
