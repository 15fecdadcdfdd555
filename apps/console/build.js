import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = 'dist/apps/console';

const { metafile } = await build({
  entryPoints: { console: 'apps/console/src/main.tsx', styles: 'apps/console/src/styles/index.css' },
  outdir,
  bundle: true,
  conditions: ['rookery-source', 'module'],
  metafile: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
});
cpSync('apps/console/public', outdir, { recursive: true });

// The bundle is shipped, and its libraries' licences ask to go with it.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const notices = [...libraries].map((folder) => {
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync(`${outdir}/NOTICES.txt`, notices.join('\n\n'));
