import { z } from 'zod';
import { identity } from './sections/identity.js';
import { model } from './sections/model.js';
import { network } from './sections/network.js';
import { protocol } from './sections/protocol.js';
import { server } from './sections/server.js';
import { tasks } from './sections/tasks.js';
import { teams } from './sections/teams.js';
import { telemetry } from './sections/telemetry.js';
import { orchestrator } from './sections/orchestrator.js';

export const settingsSchema = z.object({
  ...server,
  ...tasks,
  ...protocol,
  ...identity,
  ...network,
  ...orchestrator,
  ...model,
  ...teams,
  ...telemetry,
});

export type Environment = Readonly<Record<string, string | undefined>>;

/** The validated environment. It is a class so that Nest can inject it by type. */
/* oxlint-disable typescript/no-unsafe-declaration-merging -- it is never constructed */
export abstract class Settings {}
export interface Settings extends Readonly<z.output<typeof settingsSchema>> {}

export class SettingsError extends Error {
  /** Each problem begins with its setting's name. */
  constructor(...problems: string[]) {
    super(['Invalid settings:', ...problems].join('\n  '));
  }
}

/** Errors name the setting and never its value, which may be a secret. A blank value counts as unset. */
export function loadSettings(environment: Environment): Settings {
  const given = Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const result = settingsSchema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  throw new SettingsError(...result.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`));
}
