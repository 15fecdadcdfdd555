import { cpSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = 'dist/apps/console';

await build({
  entryPoints: { console: 'apps/console/src/main.tsx', styles: 'apps/console/src/styles/index.css' },
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
});
cpSync('apps/console/public', outdir, { recursive: true });
