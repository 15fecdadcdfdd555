import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import manifest from '../package.json' with { type: 'json' };

/** Runs lint's check of imports on a repository of two files, of which one imports the other. */
function lintImport(from: string, specifier: string, to: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'rookery-layers-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const files = { 'package.json': JSON.stringify(manifest), [from]: `import '${specifier}';`, [to]: 'export {};' };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const args = ['--config', resolve('.dependency-cruiser.js'), from];
  return spawnSync(resolve('node_modules/.bin/depcruise'), args, { cwd, encoding: 'utf8' });
}

it('lets a library import a lower layer', () => {
  expect(manifest.scripts.lint).toContain('depcruise apps libs');
  expect(lintImport('libs/runtime/src/index.ts', '#config', 'libs/config/src/index.ts').status).toBe(0);
});

it.each([
  ['libs/config/src/index.ts', 'runtime', 'config-imports-only-lower-layers'],
  ['apps/orchestrator/src/main.ts', 'samples/dates', 'the-platform-knows-no-sample'],
])('fails lint when %s imports %s', (from, lib, rule) => {
  const { status, stdout } = lintImport(from, `#${lib}`, `libs/${lib}/src/index.ts`);
  expect(stdout).toContain(rule);
  expect(status).not.toBe(0);
});
