import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

const lockfile = (version: string) => JSON.stringify({ packages: { 'node_modules/rook': { version } } });

it.each([
  ['does not install what is there, however a package spells its version', '1.0.0', false],
  ['installs after the lockfile has changed', '0.9.0', true],
  ['installs after an install that was cut short', undefined, true],
])('npm start %s', (_, recorded, installs) => {
  const cwd = mkdtempSync(join(tmpdir(), 'rookery-install-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, 'node_modules/rook'), { recursive: true });
  writeFileSync(join(cwd, 'package-lock.json'), lockfile('1.0.0'));
  writeFileSync(join(cwd, 'node_modules/rook/package.json'), '{ "version": "v1.0.0" }');
  if (recorded) writeFileSync(join(cwd, 'node_modules/.package-lock.json'), lockfile(recorded));
  writeFileSync(join(cwd, 'npm'), '#!/bin/sh\necho "$1"\n', { mode: 0o755 });

  const ran = execFileSync(process.execPath, [resolve('scripts/install.js')], { cwd, env: { PATH: cwd } });
  expect(ran.toString()).toBe(installs ? 'ci\n' : '');
});
