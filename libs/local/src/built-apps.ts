import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ORCHESTRATOR } from '#auth/secrets';

/** Rookery's own folder: a checkout, or the installed package. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve('rookery/package.json'));

/** The compiled entry point of an app that comes with Rookery. */
export function builtAppEntry(name: string): string {
  return join(packageRoot, 'dist/apps', name === ORCHESTRATOR ? name : `agents/${name}`, 'src/main.js');
}

/** The apps that come with Rookery, found by folder, so that a new one needs no listing. */
export function builtAppNames(): string[] {
  const agents = readdirSync(join(packageRoot, 'dist/apps/agents')).sort();
  return [ORCHESTRATOR, ...agents].filter((name) => existsSync(builtAppEntry(name)));
}
