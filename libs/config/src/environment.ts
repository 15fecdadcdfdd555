import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { savedText } from './saved-text.js';
import type { Environment } from './settings.js';

/** The process's environment, over `.env` in the working folder. A folder of that name is Python's, and not ours. */
export function readEnvironment(file = '.env'): Environment {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return { ...process.env };
  // Node's own `parseEnv` silently loses the setting after a line of spaces, a tab or a stray word.
  return { ...parse(savedText(readFileSync(file))), ...process.env };
}
