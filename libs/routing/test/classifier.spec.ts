import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CardIndex } from '../src/classifier/card-index.js';
import { ClassifierCache } from '../src/classifier/classifier-cache.js';
import { Classifier } from '../src/classifier/classifier.js';
import { card, cosine, sine, skills, tangent, weather } from './cards.js';

const bestOf = (among: typeof skills, text: string) => new Classifier(among).classify(text).best?.skill.skill;

describe('Classifier', () => {
  it.each([
    ['sin(0.5)', 'sine'],
    ['计算0.5的正弦值', 'sine'],
    ['ＣＯＳ（０．５）', 'cosine'],
    ['co\u200bsine of 3π/4', 'cosine'],
    ['tan(-1e-3)', 'tangent'],
    ['10 + 5 * 2', 'calculator'],
    ['7×6', 'calculator'],
    ['booking trains', 'ticket'],
  ])('gives %s to %s', (text, skill) => expect(bestOf(skills, text)).toBe(skill));

  it.each([
    'I understand',
    'What is the capital of France?',
    'since when?',
    'tango',
    '今天吃什么',
    '2031-04-05',
    '',
    '🙂',
  ])('finds that nothing fits "%s"', (text) => expect(bestOf([sine, cosine, tangent], text)).toBeUndefined());

  it.each(['What is the cosine of 0.5?', 'cos(0.5)', '计算0.5的余弦值'])(
    'keeps %s from sine with no cosine there',
    (text) => {
      expect(bestOf([sine, tangent, weather], text)).toBeUndefined();
      expect(bestOf([sine], text)).toBeUndefined();
    },
  );

  it('reads cards with no examples', () => {
    const bare = skills.map((skill) => ({ ...skill, examples: [] }));
    expect(bestOf(bare, 'What is the cosine of 0.5?')).toBe('cosine');
    expect(bestOf(bare, "What's the weather like in Paris tomorrow?")).toBe('weather');
    expect(bestOf(bare, '北京明天天气怎么样')).toBe('weather');
    expect(bestOf(bare, 'Tell me a joke')).toBeUndefined();
    expect(bestOf([card('convertCurrency'), card('send_mail')], 'convert this currency')).toBe('convertCurrency');
  });

  it('ranks every skill once, with confidences that are probabilities', () => {
    const classifier = new Classifier([...skills, card('', { examples: ['', '…'] })]);
    const property = fc.property(fc.string({ unit: 'binary' }), fc.constantFrom('', 'sine ', '天气'), (noise, word) => {
      const confidences = classifier.rank(word + noise).map(({ confidence }) => confidence);
      expect(confidences).toHaveLength(skills.length + 1);
      expect(confidences).toEqual(confidences.toSorted((a, b) => b - a));
      expect(Math.min(...confidences)).toBeGreaterThanOrEqual(0);
      expect(confidences.reduce((sum, value) => sum + value)).toBeLessThanOrEqual(1);
    });
    fc.assert(property, { seed: 1 });
  });

  it('is not swayed by the other cards in a shared index, added before or after', () => {
    const index = new CardIndex();
    index.add({ ...weather, examples: ['the weather of Paris in spring'] });
    const shared = new Classifier(skills, index);
    index.add(card('spring', { examples: ['Paris weather now'] }));
    const text = 'the weather of Paris in spring now';
    expect(shared.rank(text)[0]?.confidence).toBeCloseTo(new Classifier(skills).rank(text)[0]!.confidence, 6);
  });
});

describe('ClassifierCache', () => {
  const many = (version: number) =>
    Array.from({ length: 600 }, (_, at) => ({ ...weather, skill: `${at}`, name: `forecast ${version} ${at}` }));

  it('serves other requests while it reads many new cards', async () => {
    const cache = new ClassifierCache();
    const order: string[] = [];
    await cache.for(skills);
    const large = cache.for(many(0)).then(() => order.push('large'));
    await cache.for(skills.slice(1)).then(() => order.push('subset'));
    await large;
    expect(order).toEqual(['subset', 'large']);
  });

  it('stays right while cards keep changing', async () => {
    const cache = new ClassifierCache();
    for (let version = 0; version < 6; version++) {
      const classifier = await cache.for([...many(version), cosine]);
      expect(classifier.classify('cos(1)').best?.skill).toBe(cosine);
    }
  });
});
