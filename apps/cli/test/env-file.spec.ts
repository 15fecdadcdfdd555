import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { EnvFile } from '../src/deployment/env-file.js';

const folder = mkdtempSync(join(tmpdir(), 'rookery-env-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string): EnvFile {
  writeFileSync(join(folder, 'a.env'), text);
  return new EnvFile(join(folder, 'a.env'));
}

it('reads a value that has a # in it, among comments', () => {
  expect(read('\ufeff# Mine\r\nA=b#c\r\n').get('A')).toBe('b#c');
});

it.each([
  ['A=1\nB=2  # checked\n', 'line 2: expected NAME=value'],
  ['# Mine\rA=1\r', 'CR alone'],
])('refuses %j, which a deployment would misread', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
