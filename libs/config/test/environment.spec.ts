import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { readEnvironment } from '../src/environment.js';

const folder = mkdtempSync(join(tmpdir(), 'rookery-env-'));
afterAll(() => rmSync(folder, { recursive: true }));

const CLEAN = 'FIRST_BIRD=乌鸦\nSECOND_BIRD="jay #2"\n';

it.each([
  ['as Notepad saves it', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['as PowerShell writes it', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['with bare carriage returns', CLEAN.replaceAll('\n', '\r')],
  ['with lines of spaces, and indented', CLEAN.replace('\n', '\n \t \n\t')],
  ['with a title and comments', `Our birds\n# FIRST_BIRD=owl\n${CLEAN.replace('\n', ' # a crow\n')}`],
  ['with HTML that names another encoding', `# <meta charset="latin1">\n${CLEAN}`],
  ['as a shell script', CLEAN.replace(/^(?=.)/gm, 'export ')],
])('reads .env %s', (_, content) => {
  const file = join(folder, '.env');
  writeFileSync(file, content);
  expect(readEnvironment(file)).toEqual({ ...process.env, FIRST_BIRD: '乌鸦', SECOND_BIRD: 'jay #2' });
});

it('lets the environment win, and passes over a folder named .env', () => {
  writeFileSync(join(folder, '.env'), 'PATH=elsewhere');
  expect(readEnvironment(join(folder, '.env')).PATH).toBe(process.env.PATH);
  expect(readEnvironment(folder)).toEqual({ ...process.env });
});
