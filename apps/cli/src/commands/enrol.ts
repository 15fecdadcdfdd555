import { existsSync, fstatSync } from 'node:fs';
import type { App } from '#a2a';
import type { EnrolledApp } from '#api';
import { appSecretOf, generateSecret, publicKeyOf, splitScopes } from '#auth/secrets';
import { readEnvironment } from '#config';
import { builtAppNames, grantOf, Home } from '#local';
import { path } from '#rest-client';
import { importApp, importAppFrom } from '../built-app.js';
import { deletion, listing } from '../client/actions.js';
import { connect, remoteUrl } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { EXIT, Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { print, printJson, remark } from '../terminal/output.js';

interface EnrolOptions extends ConnectionOptions {
  agents?: string[];
  calls?: string[];
  scope?: string[];
  tenant?: string[];
  newKey?: boolean;
  dropOldKeys?: boolean;
}

const add = clientCommand('add')
  .description('enrol an app and print its settings, or update the grant of one that is enrolled')
  .argument(
    '<app>',
    "one of Rookery's apps, the compiled main file of yours, an enrolled app's name, or any name with --agents",
  )
  .option('--agents <names>', 'the names that it may register (default: those of its agents)', splitScopes)
  .option('--calls <skills>', 'what it may call (default: what its agents declare)', splitScopes)
  .option(
    '--scope <scopes>',
    "the users' scopes that it may pass on (default: those of the skills that it may call, or as before)",
    splitScopes,
  )
  .option('--tenant <tenant...>', 'the tenants that it may act for (default: any, or as before)')
  .option('--new-key', 'give it a new key; the earlier ones go on working')
  .option('--drop-old-keys', 'stop trusting all but its newest key')
  .action(async (app: string, options: EnrolOptions) => {
    const loaded = await load(app);
    const name = loaded?.name ?? app;
    const api = await connect(options);
    const earlier = (await api.list<EnrolledApp>('/enrolments')).find((enrolment) => enrolment.name === name);
    // Changing keys must not undo a grant that an operator narrowed.
    const rotates = earlier && (options.newKey ?? options.dropOldKeys);
    const base = loaded && !rotates ? grantOf(loaded) : earlier;
    const { agents = base?.agents, calls = base?.calls ?? [] } = options;
    if (!agents) {
      const problem = `"${app}" is not an app, a .js file or a command (add, list, revoke).`;
      throw new Failure(`${problem} To enrol it by name, add --agents.`, EXIT.usage);
    }
    const kept = earlier?.revokedAt === null ? earlier.keys : [];
    const key = kept.length === 0 || options.newKey ? await keyFor(name, options) : undefined;
    if (!key && !options.json && printsToEmptyFile()) {
      const problem = `${name} is enrolled already, and its key cannot be shown again, so the file would be empty.`;
      throw new Failure(`${problem} Add --new-key for another key, or --json to change only its grant.`, EXIT.usage);
    }
    const keys = [...(key ? [publicKeyOf(key)] : []), ...kept].slice(0, options.dropOldKeys ? 1 : undefined);
    const { scope: scopes = earlier?.scopes, tenant: tenants = earlier?.tenants } = options;
    const body = { keys, agents, calls, scopes, tenants };
    const enrolment = await api.json<EnrolledApp>('PUT', path`/enrolments/${name}`, { body });

    const settings = key && { AUTH_APP_KEY: key, AUTH_TRUSTED_KEYS: enrolment.trustedKeys.join(',') };
    if (options.json) return printJson({ ...enrolment, settings });
    remark(`Enrolled ${name}. It may register ${agents.join(', ')} and call ${calls.join(', ') || 'nothing'}.`);
    if (!settings) return remark('It keeps its key. No settings are printed without --new-key.');
    remark("Give it these, and the network's DATABASE_URL, ORCHESTRATOR_URL and AUTH_DATA_KEY:");
    // Appended to a file whose last line has no end, the first setting would join that line.
    print('');
    for (const [setting, value] of Object.entries(settings)) print(`${setting}=${value}`);
  });

/** A file that is appended to has the app's settings from before. */
function printsToEmptyFile(): boolean {
  const output = fstatSync(process.stdout.fd);
  return output.isFile() && output.size === 0;
}

/** `rookery up` gives its apps keys of its own, so one of those that was revoked can come back only under that key. */
async function keyFor(name: string, options: EnrolOptions): Promise<string> {
  const env = readEnvironment();
  const isRunByUp = builtAppNames().includes(name) && !remoteUrl(options, env);
  return isRunByUp && !options.newKey ? appSecretOf(await Home.find(env).secrets(), name) : generateSecret();
}

async function load(app: string): Promise<App | undefined> {
  if (builtAppNames().includes(app)) return importApp(app);
  return /\.m?js$/.test(app) && existsSync(app) ? importAppFrom(app) : undefined;
}

const list = clientCommand('list')
  .description('list the enrolled apps')
  .action(
    listing<EnrolledApp>('/enrolments', ({ name, agents, calls, scopes, tenants, revokedAt }) => ({
      app: name,
      agents: agents.join(' '),
      calls: calls.join(' ') || null,
      scopes: scopes ? ['a2a', ...scopes].join(' ') : 'as its calls need',
      tenants: tenants.join(' '),
      revoked: revokedAt,
    })),
  );

const revoke = clientCommand('revoke')
  .description("end an app's registration and delegation")
  .argument('<app>', "the app's name")
  .action(deletion('/enrolments', 'name', 'Revoked'));

export const enrol = new CommandGroup('enrol', [add, list, revoke])
  .alias('enroll')
  .summary('admit an app to the network')
  .addHelpText(
    'after',
    examples('enrol dist/main.js >> .env', 'enrol crm --agents crm --calls find_order', 'enrol revoke crm'),
  );
