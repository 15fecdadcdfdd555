import { z } from 'zod';
import { files } from './sections/files.js';
import { identity } from './sections/identity.js';
import { model } from './sections/model.js';
import { network } from './sections/network.js';
import { orchestrator } from './sections/orchestrator.js';
import { protocol } from './sections/protocol.js';
import { server } from './sections/server.js';
import { tasks } from './sections/tasks.js';
import { telemetry } from './sections/telemetry.js';

export const settingsSchema = z.object({
  ...server,
  ...tasks,
  ...files,
  ...protocol,
  ...identity,
  ...network,
  ...orchestrator,
  ...model,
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

export function loadSettings(environment: Environment): Settings {
  const { https_proxy: HTTPS_PROXY, http_proxy: HTTP_PROXY, no_proxy: NO_PROXY } = environment;
  return parse(settingsSchema, { HTTPS_PROXY, HTTP_PROXY, NO_PROXY, ...environment });
}

/**
 * Declares an app's own settings, which are read by the same rules as Rookery's. Give the class to `defineApp` as
 * `settings`, and inject it by type.
 *
 * @example
 * class ShopSettings extends defineSettings({ MAX_ITEMS: setting.count.default(20) }) {}
 */
export function defineSettings<Shape extends z.ZodRawShape>(shape: Shape) {
  const schema = z.object(shape);
  return class {
    static readonly schema = schema;
    constructor(environment: Environment) {
      Object.assign(this, parse(schema, environment));
    }
  } as { readonly schema: typeof schema; new (environment: Environment): Readonly<z.output<typeof schema>> };
}

/** Errors name the setting and never its value, which may be a secret. A blank value counts as unset. */
function parse<Values>(schema: z.ZodType<Values>, environment: Environment): Values {
  const given = Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  throw new SettingsError(...result.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`));
}
