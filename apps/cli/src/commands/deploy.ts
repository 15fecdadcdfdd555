import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { findProject, ORCHESTRATOR, packageRoot } from '#local';
import { requireUsableName } from '../app-name.js';
import { importDeployedApps } from '../built-app.js';
import { CommandGroup } from '../command-group.js';
import { routesOf } from '../deployment/routes.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../options.js';
import { isRookeryCheckout } from '../scaffold/monorepo-app.js';
import { readJson } from '../scaffold/templates.js';
import { print } from '../terminal/output.js';

const init = new Command('init')
  .description(
    "Writes Kustomize files and a Compose file for a whole network of this project's apps. Run again, it keeps " +
      'what you have edited, and brings the apps and their paths up to date.',
  )
  .argument('[folder]', 'where the Kustomize files go', 'k8s')
  .option('--external-database', 'deploy no PostgreSQL')
  .addOption(new Option('--join', 'deploy only the apps, into a network that exists').conflicts('externalDatabase'))
  .action(async (given: string, options: { externalDatabase?: boolean; join?: boolean }) => {
    const { root, rookery } = locate();
    const folder = relative(root, given);
    if (!/^\w[\w./-]*$/.test(folder)) {
      throw new Failure(`Name a folder inside ${root}, in letters, digits, dots and hyphens.`, EXIT.usage);
    }
    const { chooseShape, writeDeployment } = await import('../deployment/deployment-files.js');
    const shape = chooseShape(given, options.join ? 'join' : options.externalDatabase ? 'external' : undefined);

    const loaded = await importDeployedApps();
    const apps = loaded.map(({ name }) => name).filter((name) => name !== ORCHESTRATOR);
    if (apps.length === 0) throw new Failure('There is no app to deploy. List one under "rookery" in package.json.');
    for (const app of apps) requireUsableName(app);
    const manifest = await readJson<{ name?: string; version?: string }>(join(root, 'package.json'));
    const name =
      manifest.name
        ?.toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? apps[0]!;
    const { version = '0.1.0' } = manifest;
    const changed = writeDeployment(root, { name, version, folder, rookery, apps, routes: routesOf(loaded), shape });

    print(changed.length > 0 ? `Wrote:\n  ${changed.join('\n  ')}\n` : `${given} is up to date.\n`);
    const secrets = {
      bundled: [`npx rookery secrets ${given}/secrets`],
      external: [`npx rookery secrets ${given}/secrets --database-url URL`],
      join: [
        ...apps.map((app) => `npx rookery enrol ${app} >> ${given}/secrets/apps/${app}.env`),
        `cp NETWORK/k8s/secrets/network.env ${given}/secrets/`,
      ],
    }[shape];
    print(`Push the image, and put its name and the PUBLIC_URL in ${given}/kustomization.yaml. Then:\n`);
    print([...secrets, `kubectl apply -k ${given}`].map((step) => `  ${step}`).join('\n'));
  });

/** The project's root, and the way from there to Rookery's package. */
function locate(): { root: string; rookery: string } {
  if (isRookeryCheckout('.')) return { root: resolve('.'), rookery: '.' };
  const root = findProject()?.root;
  if (!root) {
    throw new Failure(
      'Run this in a project whose package.json lists its apps, as `rookery new` makes it: ' +
        '"rookery": { "apps": { "greeter": "dist/main.js" } }.',
      EXIT.usage,
    );
  }
  // Some package managers link this path to one that has the version in it.
  const installed = 'node_modules/rookery';
  return { root, rookery: existsSync(join(root, installed)) ? installed : relative(root, packageRoot) };
}

export const deploy = new CommandGroup('deploy', [init])
  .summary("write the files that deploy a project's network")
  .addHelpText('after', examples('deploy init', 'deploy init --external-database', 'deploy init --join'));
