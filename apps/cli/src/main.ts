#!/usr/bin/env node
import { createProgram } from './commands/program.js';
import { report } from './failure.js';

// A reader such as `head` may leave early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : report(error)));

// npx passes SIGTERM only to the shell between it and us. That shell dies, and a server would run on unseen.
if (process.env.npm_command === 'exec' && process.env.npm_lifecycle_script?.includes('rookery')) {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 250).unref();
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exit(report(error));
}
