// The compiler never deletes its output, and `rookery up` would go on starting an app whose source is gone.
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';

for (const app of existsSync('dist/apps/agents') ? readdirSync('dist/apps/agents') : []) {
  if (!existsSync(`apps/agents/${app}/src/main.ts`)) rmSync(`dist/apps/agents/${app}`, { recursive: true });
}
chmodSync('dist/apps/cli/src/main.js', 0o755);
