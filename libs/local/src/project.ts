import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { LocalError } from './local-error.js';

/** A user's package, whose apps take the place of those that come with Rookery. */
export interface Project {
  readonly root: string;
  /** The compiled entry point of each app, by the app's name. */
  readonly apps: ReadonlyMap<string, string>;
}

const manifestSchema = z.object({
  rookery: z.object({ apps: z.record(z.string(), z.string().min(1)) }).optional(),
});

/** The nearest package, here or above, if its package.json lists apps. */
export function findProject(folder = resolve('.')): Project | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return dirname(folder) === folder ? undefined : findProject(dirname(folder));
  const { data, error } = manifestSchema.safeParse(readManifest(file));
  if (error) throw new LocalError(`${file}: "rookery" must be like { "apps": { "greeter": "dist/main.js" } }.`);
  if (!data.rookery) return undefined;
  const apps = Object.entries(data.rookery.apps).map(([name, entry]) => [name, resolve(folder, entry)] as const);
  return { root: folder, apps: new Map(apps) };
}

function readManifest(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (cause) {
    throw new LocalError(`${file}: ${(cause as Error).message}`, { cause });
  }
}
