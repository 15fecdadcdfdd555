import { pathToFileURL } from 'node:url';
import type { App } from '#a2a';
import { builtAppEntry, builtAppNames } from '#local';
import { EXIT, Failure } from './failure.js';

export function requireKnown(names: readonly string[]): void {
  const known = builtAppNames();
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new Failure(`There is no app "${unknown.join('" or "')}". The apps are: ${known.join(', ')}.`, EXIT.usage);
  }
}

export async function importApp(name: string): Promise<App> {
  return ((await import(pathToFileURL(builtAppEntry(name)).href)) as { default: App }).default;
}
