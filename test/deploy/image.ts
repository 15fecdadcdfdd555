import { cpSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { type Host, PATH } from './host.js';

const WORKDIR = '/app';

/** A stage of a Dockerfile. `root` stands for its working folder. */
export interface Image {
  base: string;
  root: string;
  env: Record<string, string>;
  user?: number;
  entrypoint: string[];
  command: string[];
}

/** Follows a Dockerfile in clean folders. An instruction that it does not know is an error, and never skipped. */
export async function replayDockerfile(host: Host, project: string): Promise<Image> {
  const context = sendContext(host, project);
  const stages = new Map<string, Image>();
  let image!: Image;

  for (const [instruction = '', text = ''] of instructionsOf(join(project, 'Dockerfile'))) {
    const words = text.split(/\s+/);
    if (instruction === 'FROM') {
      const [base = '', , name = 'final'] = words;
      const parent = stages.get(base);
      const root = host.mkdir(`images/${basename(project)}/${name}`);
      if (parent) cpSync(parent.root, root, { recursive: true });
      image = { base, entrypoint: [], command: [], ...parent, root, env: { PATH, ...parent?.env } };
      stages.set(name, image);
    } else if (instruction === 'COPY') {
      const from = words[0]?.startsWith('--from=') && stages.get(words.shift()!.slice('--from='.length));
      const target = join(image.root, words.pop()!);
      for (const path of words) copy(from ? path.replace(WORKDIR, from.root) : join(context, path), target);
    } else if (instruction === 'RUN') {
      // This machine's own environment says where npm's registry is.
      await host.run(['sh', '-c', text], { cwd: image.root, env: { ...process.env, NODE_ENV: '', ...image.env } });
    } else if (instruction === 'ENV') {
      for (const [name = '', value = ''] of words.map((word) => word.split('='))) {
        image.env[name] = value.replace(WORKDIR, image.root).replace('$PATH', PATH);
      }
    } else if (instruction === 'USER') {
      image.user = parseInt(text);
    } else if (instruction === 'ENTRYPOINT' || instruction === 'CMD') {
      image[instruction === 'CMD' ? 'command' : 'entrypoint'] = JSON.parse(text) as string[];
    } else if (instruction !== 'EXPOSE' && `${instruction} ${text}` !== `WORKDIR ${WORKDIR}`) {
      throw new Error(`Cannot replay: ${instruction} ${text}`);
    }
  }
  return image;
}

function instructionsOf(dockerfile: string): string[][] {
  const text = readFileSync(dockerfile, 'utf8').replaceAll('\\\n', '');
  return [...text.matchAll(/^([A-Za-z]+) +(.*)$/gm)].map((match) => match.slice(1));
}

function sendContext(host: Host, project: string): string {
  const rules = dockerignore.default().add(readFileSync(join(project, '.dockerignore'), 'utf8'));
  const context = host.mkdir(`contexts/${basename(project)}`);
  const filter = (path: string) => resolve(path) === resolve(project) || !rules.ignores(relative(project, path));
  cpSync(project, context, { recursive: true, filter });
  return context;
}

/** A folder's content goes to the target, and a file goes into it. */
function copy(source: string, target: string): void {
  const destination = statSync(source).isDirectory() ? target : join(target, basename(source));
  cpSync(source, destination, { recursive: true, verbatimSymlinks: true });
}
