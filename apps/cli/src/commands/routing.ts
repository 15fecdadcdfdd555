import type { Agent, Routing, WorkflowSummary } from '#api';
import type { RookeryClient } from '#rest-client';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import type { LabelledRequest } from '../routing/labelled-requests.js';
import { isLabelOf, type Routed, scoreOf } from '../routing/score.js';
import { print, printJson, remark, table } from '../terminal/output.js';

const evaluate = clientCommand('eval')
  .description("score the network's router on labelled requests, and list its confusions; nothing is run")
  .argument('<file>', 'JSONL or CSV of `text` and `skill`; the skill is null or empty when none should fit')
  .action(async (file: string, options: ConnectionOptions) => {
    const { readLabelledRequests } = await import('../routing/labelled-requests.js');
    const requests = await readLabelledRequests(file);
    const api = await connect(options);
    await remarkOnUnknownSkills(api, requests);
    const routed: Routed[] = [];
    for (const request of requests) {
      routed.push({ ...request, routing: await api.post<Routing>('/route', { text: request.text }) });
    }
    // A model that was down makes these the figures of another router.
    new Set(routed.flatMap(({ routing }) => routing.notes)).forEach((note) => remark(note));

    const score = scoreOf(routed);
    if (options.json) return printJson(score);
    const figures = { 'Top-1': score.top1, 'In scope': score.inScope, 'Out of scope': score.outOfScope };
    const measured = Object.entries(figures).filter(([, { of }]) => of > 0);
    print(
      table(
        measured.map(([name, { right, of }]) => [name, `${((100 * right) / of).toFixed(1)}%`, `${right} of ${of}`]),
      ),
    );
    const rows = score.confusions.map(({ expected, got, texts }) => [
      texts.length,
      expected ?? 'none',
      got.join(' + ') || 'none',
      texts[0]!.slice(0, 80),
    ]);
    if (rows.length > 0) print(`\n${table([['COUNT', 'EXPECTED', 'GOT', 'SUCH AS'], ...rows])}`);
  });

export const routing = new CommandGroup('routing', [evaluate])
  .description('measure how well requests find their skills')
  .addHelpText('after', examples('routing eval requests.csv'));

/** A misspelt label would otherwise pass for the router's mistake. */
async function remarkOnUnknownSkills(api: RookeryClient, requests: readonly LabelledRequest[]): Promise<void> {
  const [agents, workflows] = await Promise.all([api.list<Agent>('/agents'), api.list<WorkflowSummary>('/workflows')]);
  const known = [
    ...agents.flatMap(({ name, skills }) => skills.map(({ id }) => ({ agent: name, skill: id }))),
    ...workflows.map(({ name }) => ({ agent: 'orchestrator', skill: name })),
  ];
  for (const label of new Set(requests.flatMap(({ skill }) => skill ?? []))) {
    if (known.some((name) => isLabelOf(label, name))) continue;
    const { line } = requests.find(({ skill }) => skill === label)!;
    remark(`Line ${line}: you may use no skill "${label}", so its requests count as missed.`);
  }
}
