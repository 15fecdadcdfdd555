import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { App } from '#a2a';
import { builtAppEntry, builtAppNames, bundle, findProject } from '#local';
import { EXIT, Failure } from './failure.js';

export function requireKnown(names: readonly string[]): void {
  const known = builtAppNames();
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new Failure(`There is no app "${unknown.join('" or "')}". The apps are: ${known.join(', ')}.`, EXIT.usage);
  }
}

export async function importApp(name: string): Promise<App> {
  const entry = builtAppEntry(name);
  if (!existsSync(entry))
    throw new Failure(`The app ${name} is not built: there is no ${entry}. Run \`npm run build\`.`);
  const app = await importAppFrom(entry);
  if (app.name !== name) {
    throw new Failure(`${entry} defines the app "${app.name}", but is listed as "${name}". Use one name.`, EXIT.usage);
  }
  return app;
}

export async function importAppFrom(entry: string): Promise<App> {
  const { default: app } = (await import(pathToFileURL(entry).href)) as { default?: App };
  if (app?.agents) return app;
  throw new Failure(`${entry} does not export the result of defineApp() as its default.`, EXIT.usage);
}

/** The apps of a whole network: all of a project's, or else all that come with Rookery but those for tests. */
export function deployedAppNames(): string[] {
  return builtAppNames().filter((name) => findProject() || !bundle.forTests.includes(name));
}

export function importDeployedApps(): Promise<App[]> {
  return Promise.all(deployedAppNames().map(importApp));
}
