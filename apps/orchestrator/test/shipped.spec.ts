import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readShippedWorkflows } from '../src/workflows/shipped.js';

it('refuses two files of one workflow, of which only one could run', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rookery-workflows-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const file of ['greet.yaml', 'greet.yml']) writeFileSync(join(folder, file), 'steps: [{ id: a, skill: echo }]');
  await expect(readShippedWorkflows(folder)).rejects.toThrow('defines the workflow "greet" too');
});
