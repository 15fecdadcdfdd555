import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { Command } from 'commander';
import { readEnvironment } from '#config';
import { builtAppNames, Home } from '#local';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../options.js';
import { createMonorepoApp, isRookeryCheckout } from '../scaffold/monorepo-app.js';
import { createProject } from '../scaffold/project.js';
import { print } from '../terminal/output.js';

/** The name is also a class's, a Service's and an image's. */
const NAME = /^(?=.{1,63}$)[a-z][a-z\d]*(-[a-z\d]+)*$/;

const RESERVED = [
  // Rookery's other projects, and what else a deployment has.
  'rookery cli console postgres prometheus jaeger gateway app address network settings secrets only-dns database-egress',
  'grafana grafana-alerting grafana-dashboards grafana-datasources grafana-provider',
  // YAML does not read these as text.
  'true false null yes no on off y n',
].flatMap((names) => names.split(' '));

export const newAgent = new Command('new')
  .summary('create an agent of your own')
  .description(
    'Creates an agent project with one skill, a test, a watch script, a Dockerfile and Kustomize files. ' +
      "In Rookery's own repository, a bare name creates an app in apps/agents.",
  )
  .argument('<name>', 'lower-case letters, digits and hyphens; or a path that ends in such a name')
  .option('--llm', 'make its skill a tool loop of the chat model')
  .addHelpText('after', examples('new greeter', 'new ../agents/order-status'))
  .action(async (given: string, { llm }: { llm?: boolean }) => {
    const template = llm ? 'llm' : 'agent';
    const name = basename(resolve(given));
    requireUsable(name);
    const isApp = given === name && isRookeryCheckout('.');
    const folder = isApp ? `apps/agents/${name}` : relative('.', given) || '.';
    if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)) {
      throw new Failure(`${folder} already exists. Choose another name, or move it away.`);
    }
    if (isApp) await createMonorepoApp(folder, name, template);
    else await createProject(resolve(folder), name, Home.find(readEnvironment()), template);

    const steps = isApp ? [`npx nest start ${name} --watch`] : [`cd ${folder}`, 'npm install', 'npm run dev'];
    print(`Created ${folder}. Beside a running \`rookery up\`:\n\n  ${steps.join('\n  ')}\n`);
    if (llm) print('It needs a model: set MODEL_PROVIDER or MODEL_BASE_URL, MODEL_NAME and MODEL_API_KEY in .env.\n');
    print(`Then:\n\n  npx rookery ask "Ask ${name} to greet Ada"`);
  });

function requireUsable(name: string): void {
  if (!NAME.test(name)) {
    throw new Failure(
      `"${name}" cannot name an agent. Use up to 63 lower-case letters, digits and single hyphens, ` +
        'starting with a letter, as in order-status.',
      EXIT.usage,
    );
  }
  if ([...RESERVED, ...builtAppNames()].includes(name)) {
    throw new Failure(`Rookery already uses the name "${name}". Choose another.`, EXIT.usage);
  }
}
