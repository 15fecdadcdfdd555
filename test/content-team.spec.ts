import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import {
  eventually,
  type ModelRequest,
  type ScriptedModel,
  startNetwork,
  startScriptedModel,
  type TestNetwork,
} from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { Passage } from '#documents';
import editor from '../apps/agents/editor/src/main.js';
import researcher from '../apps/agents/researcher/src/main.js';
import writer from '../apps/agents/writer/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';

const WIKI = fileURLToPath(new URL('../libs/model/test/wiki-server.js', import.meta.url));
const topic = 'tides';
const findings = [{ source: 'sea.md', text: 'The moon raises 2 tides a day.' }];
const PROSE = 'The moon pulls on the sea, and the water follows it around the earth [1]. '.repeat(4).trim();
const GOOD = `# Tides\n\n${PROSE}`;
const isReview = ({ fields }: ModelRequest) => fields.includes('approved');

let model: ScriptedModel;
let network: TestNetwork;

beforeAll(async () => {
  model = await startScriptedModel();
  network = await startNetwork({
    apps: [orchestrator, researcher, writer, editor],
    appEnv: { researcher: model.env, writer: model.env, editor: model.env },
  });
});
beforeEach(() => {
  model.requests.length = 0;
  model.chat = () => ({ status: 503 });
});
afterAll(() => Promise.all([network.close(), model.close()]));

describe('create_content, with the model down', () => {
  it.each([
    [
      'write an article about AI in healthcare',
      '# AI in healthcare',
      'ai-in-healthcare.md › Medical imaging (sample document)',
    ],
    ['写一篇关于AI在医疗领域的应用的文章', '# AI在医疗领域的应用', 'ai-in-healthcare.zh.md › 医学影像（示例文档）'],
    ['帮我写一篇AI在教育领域的应用的文章', '# AI在教育领域的应用', '编辑审核通过'],
  ])('%s', async (request, title, ending) => {
    const run = await network.ask(request);
    expect(run).toMatchObject({ state: 'completed', output: { approved: true, revisions: 0 } });
    expect(run.steps.map(({ agent }) => agent)).toEqual(['researcher', 'writer', 'editor']);
    expect(run.answer.split('\n')[0]).toBe(title);
    expect(run.answer).toContain(ending);
  });

  it('writes nothing on a topic that the corpus lacks', async () => {
    const run = await network.ask('write an article about volcanoes');
    expect(run).toMatchObject({ state: 'completed', answer: 'I found nothing on "volcanoes" in my sources.' });
  });
});

describe('researcher', () => {
  it("adds a model's summary, unless it has a figure of its own", async () => {
    model.chat = () => 'Models narrow the search [1].';
    expect((await network.send('researcher', 'Research drug discovery')).text).toContain(
      'Models narrow the search [1].',
    );
    model.chat = () => 'Models cut costs by 70% [1].';
    expect((await network.send('researcher', 'Research drug discovery')).text).not.toContain('70%');
  });

  it('asks for a topic that is missing', async () => {
    const { state, taskId, statusText } = await network.send('researcher', '帮我调研一下');
    expect([state, statusText]).toEqual(['input-required', '请问要调研什么主题？']);
    expect((await network.send('researcher', '药物研发', { taskId })).data).toMatchObject({ found: true });
  });

  it('searches the read-only tools of MCP servers, and names a server that is down', async () => {
    const servers = { wiki: { command: process.execPath, args: [WIKI] }, gone: { command: `${WIKI}.missing` } };
    const { url } = await network.addReplica(researcher, {
      ...model.env,
      RESEARCH_MCP_SERVERS: JSON.stringify(servers),
    });
    const research = (subject: string) =>
      network.send<{ findings: Passage[] }>('researcher', { topic: subject }, { url });
    const cited = [{ source: 'MCP tool wiki_search', text: 'Rooks nest in colonies.' }];

    expect((await research('rooks')).data.findings).toEqual(cited);
    expect((await research('crows')).text).toBe(
      'I found nothing on "crows" in my sources.\n\nCould not be searched: gone',
    );

    const search = { calls: [{ name: 'wiki_search', arguments: { query: 'rook' } }] };
    model.chat = ({ tools, toolResults }) => (tools.length > toolResults.length ? search : 'done');
    expect((await research('Corvus frugilegus')).data.findings).toEqual(cited);
    expect(new Set(model.requests.flatMap(({ tools }) => tools))).toEqual(new Set(['wiki_search']));
  });
});

describe('writer', () => {
  it('writes from the notes in a message', async () => {
    const notes = 'High water comes about fifty minutes later each day.';
    const { text } = await network.send('writer', `Turn these notes on tides into a draft: ${notes}`);
    expect(text).toContain(`${notes} [1]`);
    expect(text).toContain('[1] your notes');
  });

  it('refuses to write with no findings, even with a model', async () => {
    model.chat = () => GOOD;
    expect(await network.send('writer', 'Draft a post about volcanoes')).toMatchObject({ state: 'rejected' });
  });

  it('refuses notes past its limit, and does not write without them', async () => {
    const { state, text } = await network.send('writer', `Draft a post on AI in schools: ${'x'.repeat(100_001)}`);
    expect([state, text]).toEqual(['rejected', expect.stringContaining('100000 characters')]);
  });

  it("warns of a model's own figures", async () => {
    model.chat = () => 'There are 2 tides, each 14 metres high [1].';
    const { text, data } = await network.send('writer', { topic, findings });
    expect(data).toMatchObject({ byModel: true, unsupported: ['14'] });
    expect(text).toContain('check before use: 14');
  });

  it('replaces an answer that broke off', async () => {
    model.chat = () => ({ chunks: ['Half ', 'an answer'], finish: null });
    const { text, data } = await network.send('writer', { topic, findings });
    expect(data).toMatchObject({ byModel: false, article: text });
    expect(text).toMatch(/^# Tides\n/);
    expect(text).not.toContain('Half');
  });

  it('gives one whole answer when its replica is killed in the middle of another', async () => {
    const answers: string[] = [];
    async function* neverTheSame() {
      const mark = randomUUID().replace(/[\d-]/g, 'x');
      const isFirst = answers.push(`${mark} begins, ${mark} ends.`) === 1;
      yield `${mark} begins, `;
      if (isFirst) await new Promise(() => {});
      yield `${mark} ends.`;
    }
    model.chat = () => ({ chunks: neverTheSame() });
    const doomed = await network.spawnReplica(writer, { ...model.env, LEASE: '1s' });
    const { taskId = '' } = await network.send(
      'writer',
      { topic, findings },
      { url: doomed.url, returnImmediately: true },
    );
    await eventually(async () => expect((await network.getTask('writer', taskId)).text).toContain('begins'));
    await doomed.stop('SIGKILL');

    await eventually(async () => expect((await network.getTask('writer', taskId)).state).toBe('completed'));
    const { text } = await network.getTask('writer', taskId);
    expect(answers).toHaveLength(2);
    expect(text.split('\n')[0]).toBe(answers[1]);
  });
});

describe('editor', () => {
  it('sends a weak draft back with its feedback, and approves the revision', async () => {
    model.chat = (request) => (isReview(request) ? { json: { approved: true, feedback: [] } } : GOOD);
    const { data } = await network.send('editor', { topic, findings, article: `${GOOD} They are 14 metres high.` });
    expect(data).toMatchObject({ approved: true, revisions: 1, article: expect.not.stringContaining('14') });
    expect(model.requests[0]?.input).toContain('Remove what the findings do not have: 14.');
  });

  it('has a thin draft written again from research on its topic', async () => {
    const { data } = await network.send('editor', { topic: 'AI in education', article: 'It is good.' });
    expect(data).toMatchObject({
      approved: true,
      revisions: 1,
      article: expect.stringContaining('ai-in-education.md'),
    });
  });

  it('gives up after a bounded number of revisions', async () => {
    const refusal = { json: { approved: false, feedback: ['Dull.'] } };
    model.chat = (request) => (isReview(request) ? refusal : `${GOOD} ${'Again. '.repeat(model.requests.length)}`);
    const { data } = await network.send('editor', { topic, findings, article: GOOD });
    expect(data).toMatchObject({ approved: false, feedback: ['Dull.'], revisions: 2 });
  });

  it('corrects slips in plain text, and says that it had no sources to check', async () => {
    const { data } = await network.send(
      'editor',
      `Please proofread this:\r\n${GOOD.replace('the sea,', 'the the sea ,')}`,
    );
    expect(data).toMatchObject({ article: GOOD, approved: true, feedback: [expect.stringContaining('not checked')] });
  });

  it('edits an attached text, and says that it cannot read any other file', async () => {
    const ask = (bytes: Buffer, rest: object) =>
      network.json('/api/v1/ask', { body: { files: [{ raw: bytes.toString('base64'), filename: 'draft' }], ...rest } });
    const asked = await ask(Buffer.from([0xff, 0xd8, 0]), { text: 'Please proofread this draft' });
    expect(asked).toMatchObject({ state: 'input-required', answer: expect.stringContaining('one small text file') });
    expect(await ask(Buffer.from(GOOD), { taskId: asked.taskId })).toMatchObject({
      answer: expect.stringContaining(GOOD),
    });
  });

  it('does not approve what cannot be mended', async () => {
    const { text, data } = await network.send('editor', '请润色：潮汐是月亮引起的。');
    expect(data).toMatchObject({ approved: false, article: '潮汐是月亮引起的。' });
    expect(text).toContain('内容太单薄');
  });
});
