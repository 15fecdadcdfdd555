import { type Environment, loadSettings, type Settings } from '#config';
import { withDefaults } from '#local';

/** Validates the settings of a local network, which need name no database because it brings its own. */
export function localSettings(env: Environment, databaseUrl = 'postgres://embedded'): Settings {
  return loadSettings(withDefaults(env, { DATABASE_URL: databaseUrl }));
}
