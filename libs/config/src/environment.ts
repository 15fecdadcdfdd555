import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import type { Environment } from './settings.js';

/** The process's environment, over `.env` in the working folder. */
export function readEnvironment(file = '.env'): Environment {
  const saved = existsSync(file) ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};
  return { ...saved, ...process.env };
}
