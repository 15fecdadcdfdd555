import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { Command } from 'commander';
import { readEnvironment } from '#config';
import { builtAppNames, Home } from '#local';
import { requireUsableName } from '../app-name.js';
import { Failure } from '../failure.js';
import { examples } from '../options.js';
import { createMonorepoApp, isRookeryCheckout } from '../scaffold/monorepo-app.js';
import { createProject } from '../scaffold/project.js';
import { print } from '../terminal/output.js';

export const newAgent = new Command('new')
  .summary('create an agent of your own')
  .description(
    'Creates an agent project with one skill, a test, a watch script and a Dockerfile. ' +
      "In Rookery's own repository, a bare name creates an app in apps/agents.",
  )
  .argument('<name>', 'lower-case letters, digits and hyphens; or a path that ends in such a name')
  .option('--llm', 'make its skill a tool loop of the chat model')
  .addHelpText('after', examples('new greeter', 'new ../agents/order-status'))
  .action(async (given: string, { llm }: { llm?: boolean }) => {
    const template = llm ? 'llm' : 'agent';
    const name = basename(resolve(given));
    requireUsableName(name, builtAppNames());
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
    print('\nTo deploy it:\n\n  npm run build && npx rookery deploy init');
  });
