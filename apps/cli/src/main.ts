#!/usr/bin/env node
import { report } from './failure.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : report(error)));

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exit(report(error));
}
