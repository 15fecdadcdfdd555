import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DocumentFolder, shippedFolder } from '../src/document-folder.js';

async function save(files: Record<string, string | Buffer>): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'rookery-documents-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return folder;
}

const search = async (files: Record<string, string | Buffer>, query: string, encoding?: string) =>
  new DocumentFolder(await save(files), encoding).search(query);
const fixture = (name: string) => readFile(new URL(name, import.meta.url));

describe('documents as people save them', () => {
  const MENU = '# Menu\n\n## Café\n\nA crème costs 4 euros.\n\n## Tea\n\nA pot costs 3 euros.\n';

  it.each<[string, string | Buffer]>([
    ['menu.md', MENU],
    ['windows.MD', `\uFEFF${MENU.replaceAll('\n', ' \r\n')}`],
    ['old-mac.txt', MENU.replaceAll('\n', '\r').normalize('NFD')],
    ['utf-16.txt', Buffer.from(`\uFEFF${MENU}`, 'utf16le')],
    ['资料 (2)/pasted.md', MENU.replaceAll(' ', '\u00A0').replace('crème', '\u001B[1mcrème\u001B[0m\0')],
    ['underlined.md', '---\ntitle: Menu\n---\nCafé\n----\nA crème costs 4 euros.\n\nTea\n---\nA pot.'],
    [
      'page.html',
      '<title>x</title><script>creme()</script><h2>Caf&eacute;</h2><p>A <b>crème</b> costs\n4 euros.<h2>Tea</h2>A pot.',
    ],
    ['latin.htm', Buffer.from('<meta charset="windows-1252"><h2>Café</h2><p>A crème costs 4 euros.', 'latin1')],
  ])('%s', async (source, content) => {
    const { passages } = await search({ [source]: content }, 'ＣＲＥＭＥ');
    expect(passages).toEqual([{ source, section: 'Café', text: 'A crème costs 4 euros.' }]);
  });

  it.each([
    'item,price\nTea,"3,50"\nCake,4',
    'sep=;\r\nitem;price\r\nTea;3,50\r\n;\r\nCake;4\r\n',
    'Our menu\t\n\nitem\tprice\nTea\t3,50\nCake\t4\n',
  ])('the table %j', async (table) => {
    expect((await search({ 'menu.csv': table }, 'tea')).passages).toMatchObject([{ text: 'item: Tea\nprice: 3,50' }]);
  });

  it('a table whose first column has no name, and one with an open quote', async () => {
    const found = await search(
      { 'a.csv': ',item,price\n0,Tea,3\n1,Cake,4', 'b.csv': 'item,price\nTea,"3\nCake,4' },
      'tea',
    );
    expect(found.passages).toMatchObject([{ section: 'row 2', text: '0\nitem: Tea\nprice: 3' }]);
    expect(found.skipped).toEqual([{ source: 'b.csv', problem: 'its quotes do not pair up by line 3' }]);
  });

  it('Word and PDF files', async () => {
    const folder = new DocumentFolder(
      await save({ 'a.docx': await fixture('handbook.docx'), 'b.pdf': await fixture('manual.pdf') }),
    );
    expect((await folder.searchEach(['年假有几天', 'warranty'])).passages).toEqual([
      { source: 'a.docx', section: '年假', text: '每位员工每年有十五天假期。' },
      { source: 'b.pdf', section: 'p. 2', text: 'The warranty lasts two years.' },
    ]);
  });

  it('a legacy encoding, once it is named', async () => {
    const files = { 'old.txt': Buffer.from('cdcbbfeed5feb2df', 'hex') };
    expect((await search(files, '退款')).skipped[0]?.problem).toContain('DOCUMENTS_ENCODING');
    expect((await search(files, '退款', 'gb18030')).passages).toMatchObject([{ text: '退款政策' }]);
  });

  it('reports the files that it cannot read, passes over clutter, and searches the rest', async () => {
    const files = {
      'a.pdf': 'junk',
      'b.doc': 'tea',
      'c.md': '',
      '~$d.docx': 'x',
      '.git/e.md': 'tea',
      'f.md': 'Green tea',
    };
    const { passages, skipped } = await search(files, 'tea');
    expect(passages).toMatchObject([{ source: 'f.md' }]);
    expect(skipped).toEqual([
      { source: 'a.pdf', problem: expect.stringContaining('damaged or locked') },
      { source: 'b.doc', problem: expect.stringContaining('.docx') },
      { source: 'c.md', problem: 'it holds no text' },
    ]);
  });

  it('a table in a page, row by row, whatever its cells span', async () => {
    const page = '<table><tr><th>kind<th>price<tr><td colspan=99999 rowspan=99999>Tea<td>3</table>';
    expect((await search({ 'a.html': page }, 'tea')).passages).toMatchObject([
      { text: '| kind | price |\n| Tea | 3 |' },
    ]);
  });

  it('names the limit that a file is past', async () => {
    const files = { 'a.html': `${'<div>'.repeat(501)}tea`, 'b.csv': 't,1\n'.repeat(100_001) };
    expect((await search(files, 'tea')).skipped).toEqual([
      { source: 'a.html', problem: 'its tags are nested more than 500 deep' },
      { source: 'b.csv', problem: 'it has more than 100000 rows or passages' },
    ]);
  });

  it('bounds what is repeated in each passage', async () => {
    const long = 'x'.repeat(5000);
    const { passages } = await search({ 'a.md': `---\ntitle: ${long}\n---\ntea`, 'b.csv': `${long},b\ntea,1` }, 'tea');
    expect(passages).toMatchObject([{ section: 'x'.repeat(300) }, { text: `${'x'.repeat(100)}: tea\nb: 1` }]);
  });

  it('does not take a comment in code for a heading', async () => {
    const code = '```sh\n# install\n\nmake\n```';
    expect((await search({ 'a.md': `# Building\n\n${code}` }, 'building')).passages).toMatchObject([{ text: code }]);
  });

  it('cuts a long text into passages, at the ends of sentences', async () => {
    const { passages } = await search({ 'a.txt': `${'这是一句很普通的话。'.repeat(500)}白鹭在湖边。` }, '白鹭');
    expect(passages[0]?.text).toMatch(/^这是.{1,1200}白鹭在湖边。$/);
  });
});

describe('a folder', () => {
  it('follows changes to its files, and survives a link to itself', async () => {
    const path = await save({ 'a.md': 'Tea costs 3.' });
    await symlink(path, join(path, 'loop'));
    const folder = new DocumentFolder(path);
    const texts = async () => (await folder.search('tea')).passages.map(({ text }) => text);
    expect(await texts()).toEqual(['Tea costs 3.']);
    await writeFile(join(path, 'a.md'), 'Tea costs 3.50.');
    expect(await texts()).toEqual(['Tea costs 3.50.']);
    await rm(join(path, 'a.md'));
    expect(await texts()).toEqual([]);
  });

  it('that is missing is an error, and not an empty result', async () => {
    await expect(new DocumentFolder(join(await save({}), 'gone')).search('tea')).rejects.toThrow('folder is missing');
  });
});

describe('search', () => {
  const corpus = new DocumentFolder(shippedFolder('apps/agents/researcher/corpus'));

  it.each([
    ['AI在医疗领域的应用', 'ai-in-healthcare.zh.md'],
    ['人工智能辅助诊断', 'ai-in-healthcare.zh.md'],
    ['AI在教育领域的应用', 'ai-in-education.zh.md'],
    ['the risks of AI in medicine', 'ai-in-healthcare.md'],
    ['How is artificial intelligence changing schools?', 'ai-in-education.md'],
  ])('for %s finds %s alone', async (query, source) => {
    expect(new Set((await corpus.search(query)).passages.map((passage) => passage.source))).toEqual(new Set([source]));
  });

  it.each([
    'AI在农业领域的应用',
    '人工智能与金融',
    'machine learning in farming',
    'blockchain in healthcare',
    'what is the',
    '?',
  ])('for %s finds nothing', async (query) => {
    expect((await corpus.search(query)).passages).toEqual([]);
  });

  it('names the words that no document has', async () => {
    expect((await corpus.search('drug discovery on Mars')).unmentioned).toEqual(['mars']);
  });
});
