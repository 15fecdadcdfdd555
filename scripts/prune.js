// A project's Dockerfile runs this on its installed Rookery, to drop what no deployed app reads.
import { rmSync } from 'node:fs';

if (!import.meta.url.includes('/node_modules/')) throw new Error('This is for an installed package, not a checkout.');

const SAMPLES = ['dist/apps/agents', 'dist/libs/samples', 'apps/agents', 'libs/samples'];
const FOR_DEVELOPERS = ['apps/cli/templates', 'docs', 'examples', 'test', 'k8s', 'docker'];
for (const path of [...SAMPLES, ...FOR_DEVELOPERS]) {
  rmSync(new URL(`../${path}`, import.meta.url), { recursive: true, force: true });
}
