import { text as readAll } from 'node:stream/consumers';
import { bundle } from '#local';
import { attach } from '../client/attachments.js';
import { connect } from '../client/connect.js';
import { EXIT, Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { type RunOptions, startAndReport } from '../runs/run-report.js';

interface AskOptions extends ConnectionOptions, RunOptions {
  task?: string;
  context?: string;
  skill?: string;
  file?: string[];
}

export const ask = clientCommand('ask')
  .summary('ask the network once')
  .description('Sends a request to the orchestrator and prints the answer. Ctrl-C cancels it.')
  .argument('<text...>', 'the request, or - to read it from stdin')
  .option('--task <id>', "answer this run's question")
  .option('--context <id>', 'continue this conversation')
  .option('--skill <skill>', 'skip routing: a skill, agent/skill or a workflow')
  .option('--file <path>', 'attach a file; may be repeated', (path, paths?: string[]) => [...(paths ?? []), path])
  .option('--no-wait', "print the run's id and leave it running")
  .addHelpText(
    'after',
    examples(
      `ask "${bundle.examples.request}"`,
      `ask --json "${bundle.examples.request}"`,
      'ask --skill SKILL - < request.md',
      'ask -- "-1 + 3"',
    ),
  )
  .action(async (words: string[], options: AskOptions) => {
    const text = words.join(' ') === '-' ? await readAll(process.stdin) : words.join(' ');
    if (!text.trim()) throw new Failure('The request is empty.', EXIT.usage);
    const api = await connect(options);
    const files = options.file && (await attach(api, options.file));
    const request = { text, files, taskId: options.task, contextId: options.context, skill: options.skill };
    await startAndReport(api, '/ask', request, options);
  });
