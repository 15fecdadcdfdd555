import { readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { Lab } from './lab.js';
import type { Report, Scenario, Target } from './scenario.js';

const FIRST = ['echo', 'latency'];
const LONG = ['files', 'stored', 'search', 'sleepers', 'soak'];
const files = readdirSync(new URL('scenarios', import.meta.url)).filter((file) => file.endsWith('.js'));
const all = [...new Set([...FIRST, ...files.map((file) => file.slice(0, -'.js'.length)).sort()])];

const program = new Command('npm run bench --')
  .description('Measures Rookery beside @a2a-js/sdk and DBOS. A wrong answer or a missing task fails the run.')
  .addArgument(new Argument('[scenarios...]', `by default, all but ${LONG.join(', ')}`).choices(all))
  .option('--rounds <count>', 'rounds per server, of which the median is shown (default: 3, and 5 for echo)', Number)
  .option('--seconds <seconds>', 'the length of a round', Number, 4)
  .option('--only <text>', 'of the mixes, capacities, stores or parts of a scenario, those whose name has this')
  .option('--smoke', 'one brief round, only to see that everything works')
  .option('--json <file>', 'also write the figures to this file')
  .parse();
const {
  smoke = false,
  json,
  ...effort
} = program.opts<{ rounds?: number; seconds: number; only?: string; smoke?: true; json?: string }>();
if (!((effort.rounds ?? 1) >= 1 && effort.seconds > 0))
  program.error('error: --rounds and --seconds must be positive numbers');

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`;
console.log(machine);

const reports: Record<string, Report> = {};
let lab: Lab | undefined;
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => void Promise.resolve(lab?.close()).finally(() => process.exit(130)));
}
for (const name of program.args.length > 0 ? program.args : all.filter((scenario) => !LONG.includes(scenario))) {
  const { default: scenario } = (await import(`./scenarios/${name}.js`)) as { default: Scenario };
  console.log(`\n${name}: ${scenario.title}`);
  // Each has a new database and new processes, so that none pays for what another left.
  lab = await Lab.open(
    smoke ? { ...effort, rounds: 1, seconds: 0.2, smoke } : { rounds: scenario.rounds ?? 3, ...effort, smoke },
  );
  try {
    const { rows, targets } = (reports[name] = await scenario.run(lab));
    console.table(
      JSON.parse(JSON.stringify(rows), (_, value: unknown) => (typeof value === 'number' ? rounded(value) : value)),
    );
    if (!smoke) for (const target of targets) console.log(verdict(target));
  } finally {
    await lab.close();
  }
}
if (json) writeFileSync(json, `${JSON.stringify({ machine, ...effort, reports }, null, 2)}\n`);

function verdict(target: Target): string {
  const [bound, isMet] =
    'atLeast' in target
      ? [`at least ${target.atLeast}`, target.value >= target.atLeast]
      : [`at most ${target.atMost}`, target.value <= target.atMost];
  return `${target.name}: ${rounded(target.value)} (target: ${bound}, ${isMet ? 'met' : 'MISSED'})`;
}

function rounded(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}
