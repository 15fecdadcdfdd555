import { describe, expect, it } from 'vitest';
import { decide } from '../src/decision.js';
import { readAnswer } from '../src/questions.js';
import { Router } from '../src/router.js';
import { card, offeredBy, selectedBy, skills, ticket, weather } from './cards.js';

const router = new Router();
const route = (text: string, among = skills) => router.route(text, { skills: among });
const textsOf = async (text: string) => (await route(text)).selected.map((intent) => [intent.skill, intent.text]);

describe('a part that fits no skill', () => {
  it.each([
    ['What is the sine of 0.5, and tell me a joke', 'tell me a joke'],
    ['Play some jazz, then give me the cosine of 1', 'Play some jazz'],
    ['The weather in Wuhan, and who won the match?', 'who won the match'],
    ['武汉明天天气怎么样，顺便帮我点个外卖', '帮我点个外卖'],
    ['查一下武汉的天气，再讲个笑话', '再讲个笑话'],
    [
      'Book a train Guangzhou to Shenzhen tomorrow and tell me if I need an umbrella there',
      'tell me if I need an umbrella there',
    ],
    ['Book a ticket to Wuhan and recommend a good restaurant', 'recommend a good restaurant'],
    ['Book a ticket to Wuhan. Is the museum open on Mondays?', 'Is the museum open on Mondays'],
    ['What is the sine of 0.5, and forward it to Bob', 'forward it to Bob'],
    ['The weather in Wuhan, then phone Alice', 'phone Alice'],
    ['订一张去武汉的票，顺便推荐一家餐厅', '推荐一家餐厅'],
  ])('is named in "%s"', async (text, part) => expect((await route(text)).unserved).toEqual([part]));

  it.each([
    'The weather in Wuhan and Harbin',
    'What is the sine of 0.5, and keep it short',
    "The weather in Wuhan, and don't tell me a joke",
    'The weather in Wuhan, and what is that in Fahrenheit?',
  ])('is not seen in "%s"', async (text) => expect((await route(text)).unserved).toBeUndefined());
});

describe('one intent', () => {
  it.each([
    ['Add 5 and 3', 'calculator'],
    ["I don't get this weather forecast", 'weather'],
    ['Add 5 and 3, then multiply by 2', 'calculator'],
    ['The weather in Wuhan and Nanjing, please', 'weather'],
    ["Don't forget to book a ticket to Wuhan", 'ticket'],
    ['别忘了帮我订去武汉的票', 'ticket'],
    ['Book a ticket to Wuhan on Jan 5, 28', 'ticket'],
    ['Book a ticket to Wuhan on Jan 5, 28 at 9:30', 'ticket'],
    ['Book a ticket to Wuhan, 5/1/28', 'ticket'],
    ['Book a ticket to Wuhan tomorrow, 14:30', 'ticket'],
    ['The weather in Wuhan, 2027-01-05', 'weather'],
    ['2027-01-05, the weather in Wuhan', 'weather'],
    ['Book a ticket to Wuhan, no later than Friday', 'ticket'],
    ['Book a ticket to Wuhan on 3 May, a train ticket on 3 May', 'ticket'],
    ['My sister moved there years ago, and we rarely visit her. What is the weather in Wuhan?', 'weather'],
  ])('sends "%s" whole to %s', async (text, skill) => expect(await textsOf(text)).toEqual([[skill, text]]));

  it('selects nothing when nothing fits, and still has candidates', async () => {
    const routing = await route('Sing me a lullaby');
    expect(routing).toMatchObject({ selected: [], questions: [] });
    expect(routing.candidates).toHaveLength(5);
  });

  it.each([
    'Translate: book a train ticket and give me the weather forecast',
    'Translate "no ticket, only the weather"',
    `Translate this.\n${'Book a ticket, and no weather. '.repeat(30_000)}`,
  ])('does not act on the material of a request (%#)', async (text) => {
    const translate = card('translate', { examples: ['Translate this into French', 'Translate "good morning"'] });
    const routing = await route(text, [...skills, translate]);
    expect(routing.selected.map((intent) => [intent.skill, intent.text === text])).toEqual([['translate', true]]);
  });
});

describe('several intents', () => {
  it('gives each agent its own part', async () => {
    expect(await textsOf('What is the sine of 0.5 and the cosine of 0.3?')).toEqual([
      ['sine', 'What is the sine of 0.5'],
      ['cosine', 'the cosine of 0.3'],
    ]);
    expect(await textsOf('sin(1)，sin(2)')).toEqual([
      ['sine', 'sin(1)'],
      ['sine', 'sin(2)'],
    ]);
  });

  it('finds short ones on cards with no tags', async () => {
    const greenhouse = [
      card('water_plants', { examples: ['Water the ferns', 'Give the tomatoes some water'] }),
      card('measure_humidity', { examples: ['How humid is the soil?', 'Measure the humidity in bed 2'] }),
    ];
    const routing = await route('What is the humidity? Also, water the roses', greenhouse);
    expect(selectedBy(routing)).toEqual(['measure_humidity', 'water_plants']);
  });

  it.each([
    '我明天从北京去上海出差，帮我订票并查一下当地天气',
    'Book a train ticket from 北京 to 上海 and tell me the weather there',
    "I'm going from 北京 to 上海 tomorrow. Book me a ticket and check the weather.",
  ])('shares the context of "%s"', async (text) => {
    const context = expect.stringMatching(/北京.*上海/);
    expect(await textsOf(text)).toEqual([
      ['ticket', context],
      ['weather', context],
    ]);
  });
});

describe('details', () => {
  it('lends a day only to a skill whose examples have days', async () => {
    expect(await textsOf('Book a ticket to Wuhan tomorrow, the weather in Wuhan, and sin(1)')).toEqual([
      ['ticket', 'Book a ticket to Wuhan tomorrow, the weather in Wuhan, and sin(1)'],
      ['weather', 'the weather in Wuhan, tomorrow'],
      ['sine', 'sin(1)'],
    ]);
  });
});

describe('what the user declines', () => {
  it('is not run although the card has a negative example', async () => {
    const cancel = card('cancel', { examples: ['Cancel my order', "I don't want it any more"], effects: 'keyed' });
    const routing = await route("Don't cancel my order", [...skills, cancel]);
    expect(routing).toMatchObject({ selected: [], questions: [], declined: [{ skill: 'cancel' }] });
  });

  it.each([
    'If it stays dry, book a train ticket to Wuhan',
    'I already have a train ticket to Wuhan',
    '如果不堵车就订去武汉的火车票',
    "Book a ticket to Wuhan. Actually, don't book it.",
    'Book a ticket to Wuhan. No, never mind.',
    '订去武汉的火车票，算了',
    "Book a train ticket to Wuhan, but don't pay yet",
  ])('reaches an agent that reads for itself whole: %s', async (text) =>
    expect(await textsOf(text)).toEqual([['ticket', text]]),
  );

  it.each([
    'no ticket, only the weather',
    "Don't book a ticket to Wuhan, just tell me the weather there",
    'Give me the weather in Wuhan without booking a train',
    'The weather in Wuhan please, I don’t need a ticket',
    '不用订票，只查一下武汉的天气',
    '我明天从武汉去南京，票就不用订了，查一下天气',
    '别订票只要天气',
  ])('is not run: %s', async (text) => {
    const routing = await route(text);
    expect([selectedBy(routing), offeredBy(routing)]).toEqual([['weather'], []]);
    expect(routing.declined).toMatchObject([{ skill: 'ticket' }]);
  });

  it.each([
    'Do not book a ticket from Wuhan to Nanjing',
    '不要订武汉到南京的火车票',
    'Never book a train ticket to Wuhan',
  ])('runs nothing for %s', async (text) => expect(await route(text)).toMatchObject({ selected: [], questions: [] }));

  it('runs a skill whose examples are themselves negative', async () => {
    const quiet = card('quiet', { examples: ["Don't disturb me", 'Do not disturb until noon'] });
    expect(selectedBy(await route("don't disturb me today", [...skills, quiet]))).toEqual(['quiet']);
  });
});

describe('questions', () => {
  const twins = [...skills, { ...weather, agent: 'met-office' }];

  it.each([
    [{ effects: 'keyed', confidence: 0.7, named: false }, 1],
    [{ effects: undefined, confidence: 0.7, named: false }, 1],
    [{ effects: 'keyed', confidence: 0.5, named: true }, 1],
    [{ effects: 'keyed', confidence: 0.7, named: true }, 0],
    [{ effects: 'keyed', confidence: 0.9, named: false }, 0],
    [{ effects: 'none', confidence: 0.4, named: false }, 0],
  ] as const)('about a match of %o number %i', ({ effects, ...match }, count) => {
    const detected = {
      match: { ...match, score: 0, skill: { ...ticket, effects } },
      rivals: [],
      words: 'go',
      text: 'go',
    };
    const { selected, questions } = decide('go', [detected], 'classifier');
    expect([questions.length, selected.length]).toEqual([count, 1 - count]);
  });

  it.each([
    ['agent', 'How much is a ticket to Wuhan?', 0],
    ['skill', 'How much is a ticket to Wuhan?', 0],
    ['router', 'Book a ticket to Wuhan', 1],
  ] as const)('about a skill that the %s confirms, for "%s", number %i', async (confirmedBy, text, count) => {
    const { selected, questions } = await route(text, [weather, { ...ticket, confirmedBy }]);
    expect([questions.length, selected.length]).toEqual([count, 1 - count]);
  });

  it('shows the words in a choice between effects, and takes the pick as consent', async () => {
    const offices = ['east', 'west'].map((agent) => ({ ...ticket, agent, confirmedBy: 'agent' as const }));
    const [question] = (await route('Book a ticket to Wuhan', offices)).questions;
    expect(question?.text).toContain('go ahead with for "Book a ticket to Wuhan"');
    expect(readAnswer(question!, 'west')).toMatchObject({ agent: 'west', chosenBy: undefined });
  });

  it('asks which of two equal skills is meant, in the language of the request', async () => {
    const { selected, questions } = await route('武汉天气怎么样', twins);
    expect(selected).toEqual([]);
    expect(questions[0]?.text).toMatch(/哪一项.*\n1\..*weather\/weather.*\n2\..*met-office\/weather/);
  });

  it.each([
    ['２', 'met-office'],
    ['The second one.', 'met-office'],
    ['第一个', 'weather'],
    ['met-office', 'met-office'],
    ['Neither, thanks', 'declined'],
    ['都不是', 'declined'],
    ['yes', undefined],
    ['3', undefined],
    ['not the first', undefined],
  ])('reads the choice "%s"', async (reply, expected) => {
    const answer = readAnswer((await route('the weather in Wuhan', twins)).questions[0]!, reply);
    expect(typeof answer === 'object' ? answer.agent : answer).toBe(expected);
  });

  it.each([
    ['Yes, please!', 'ticket'],
    ['好的。', 'ticket'],
    ['No.', 'declined'],
    ['不要', 'declined'],
    ['no ticket', 'declined'],
    ['please', undefined],
    ['谢谢', undefined],
    ['yes but to Nanjing', undefined],
    ['yesterday', undefined],
  ])('reads the confirmation "%s"', async (reply, expected) => {
    const answer = readAnswer((await route('How much is a ticket to Wuhan?')).questions[0]!, reply);
    expect(typeof answer === 'object' ? answer.agent : answer).toBe(expected);
  });
});

describe('follow-ups', () => {
  const after = (skill: string, earlier: string, text: string, among = skills) =>
    router.route(text, { skills: among, previous: { text: earlier, skills: [{ agent: skill, skill }] } });

  it.each(['and for 0.3?', 'What about 45 degrees?', '0.3', '那0.3呢'])('keeps the skill for "%s"', async (text) => {
    expect((await after('sine', 'sin(0.5)', text)).selected).toMatchObject([
      { skill: 'sine', text, method: 'follow-up' },
    ]);
  });

  it('keeps the details for a new skill that lacks them', async () => {
    const { selected } = await after('ticket', 'Book a ticket to Wuhan', 'And the weather there?');
    expect(selected).toMatchObject([{ skill: 'weather', text: expect.stringContaining('Wuhan') }]);
  });

  it('lets a new request be new', async () => {
    const text = 'and the cosine of 0.3?';
    expect((await after('sine', 'sin(0.5)', text)).selected).toMatchObject([{ skill: 'cosine', text }]);
    expect(selectedBy(await after('sine', 'sin(0.5)', 'now 3 + 4'))).toEqual(['calculator']);
    expect(selectedBy(await after('sine', 'sin(0.5)', 'Sing me a lullaby'))).toEqual([]);
  });

  it('asks before it repeats effects, and drops a skill that the caller has lost', async () => {
    expect(offeredBy(await after('ticket', 'Book a ticket to Wuhan', 'and to Paris?'))).toEqual([['ticket']]);
    expect(selectedBy(await after('sine', 'sin(0.5)', 'and for 0.3?', [weather]))).toEqual([]);
  });
});
