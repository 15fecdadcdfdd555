import { type Environment, readEnvironment } from '#config';
import { findProject, Home } from '#local';
import { connect, remoteUrl } from '../client/connect.js';
import { examine, type Finding, skipped } from '../doctor/finding.js';
import { checkAgents, checkOrchestrator, checkToken } from '../doctor/network-checks.js';
import { checkProject } from '../doctor/project-checks.js';
import { EXIT } from '../failure.js';
import { localSettings } from '../local-settings.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printList } from '../terminal/output.js';

export const doctor = clientCommand('doctor')
  .summary('check the settings, database, keys, models and agents')
  .description(
    'Checks the settings, the database, the keys, the models and the agents. With --url, what the API shows. ' +
      'With ROOKERY_TOKEN, why that token is refused.',
  )
  .addHelpText('after', examples('doctor', 'doctor --url https://agents.example.com --json'))
  .action(async (options: ConnectionOptions) => {
    const env = readEnvironment();
    const groups = await Promise.all([remoteUrl(options, env) ? [] : examineHere(env), examineNetwork(options, env)]);
    const findings = groups.flat();
    printList(findings, (finding) => ({ ...finding }), options);
    // A check that timed out may still hold a socket.
    process.exit(findings.some(({ status }) => status === 'failed') ? EXIT.failed : EXIT.ok);
  });

async function examineHere(env: Environment): Promise<Finding[]> {
  const { checkDatabase, checkKeys, checkSettings } = await import('../doctor/local-checks.js');
  const home = Home.find(env);
  const databaseUrl = env.DATABASE_URL?.trim() || (await home.network())?.databaseUrl;
  const settings = () => localSettings(env, databaseUrl);
  const validity = await examine('settings', async () => checkSettings(settings()));
  if (validity.status === 'failed') return [validity];
  const others = await Promise.all([
    examine('database', async () => (databaseUrl ? checkDatabase(settings()) : skipped('`rookery up` starts one.'))),
    examine('keys', () => checkKeys(settings(), home)),
    import('../doctor/model-checks.js').then(({ examineModels }) => examineModels(settings())),
  ]);
  return [validity, ...others.flat()];
}

/** Each check needs the one before it to have passed. */
async function examineNetwork(options: ConnectionOptions, env: Environment): Promise<Finding[]> {
  const api = connect(options, env);
  const findings: Finding[] = [];
  for (const [name, check] of Object.entries({
    orchestrator: checkOrchestrator,
    token: checkToken,
    agents: checkAgents,
    ...(findProject() && { project: checkProject }),
  })) {
    const finding = await examine(name, async () => check(await api, env));
    findings.push(finding);
    if (finding.status === 'failed') break;
  }
  return findings;
}
