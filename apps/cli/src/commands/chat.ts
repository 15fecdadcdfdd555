import { createInterface, type Interface } from 'node:readline';
import { connect } from '../client/connect.js';
import { EXIT, report } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { Conversation } from '../runs/conversation.js';
import { remark } from '../terminal/output.js';

const FAREWELL = /^\/?(quit|exit|退出)$/i;
/** npm passes Ctrl-C on, so one press can arrive twice. */
const SAME_PRESS_MS = 300;

export const chat = clientCommand('chat')
  .summary('talk with the network')
  .description(
    'A conversation with the orchestrator, a request to a line. Ctrl-C cancels the current task, and `quit` leaves. ' +
      'With --json, each run is printed on one line.',
  )
  .option('--context <id>', 'continue this conversation')
  .addHelpText('after', examples('chat', 'chat --json < requests.txt'))
  .action(async (options: ConnectionOptions & { context?: string }) => {
    const api = await connect(options);
    const conversation = new Conversation(api, options);
    const isPerson = process.stdin.isTTY;
    if (isPerson) remark(`Talking to ${api.url}. Ctrl-C cancels a task, and \`quit\` leaves.`);

    const lines = createInterface({ input: process.stdin, output: isPerson ? process.stderr : undefined });
    let isOpen = true;
    lines.on('close', () => (isOpen = false));
    const prompt = () => {
      lines.setPrompt(conversation.hasQuestion ? '? ' : '> ');
      if (isOpen) lines.prompt();
    };
    const onInterrupt = oncePerPress(() => {
      // A server that does not answer must not keep the user here.
      if (conversation.isCanceling) process.exit(EXIT.interrupted);
      if (conversation.interrupt()) return;
      if (lines.line) return eraseLine(lines);
      if (!conversation.hasQuestion) return lines.close();
      void conversation
        .dropQuestion()
        .then(() => remark('\nCanceled.'), report)
        .then(prompt);
    });
    lines.on('SIGINT', onInterrupt);
    process.on('SIGINT', onInterrupt);

    prompt();
    for await (const line of lines) {
      const text = line.trim();
      if (FAREWELL.test(text.normalize('NFKC'))) break;
      // One request that is refused does not end the conversation, but a script gets to know.
      if (text) await conversation.say(text).catch((error: unknown) => (process.exitCode = report(error)));
      prompt();
    }
    await conversation.dropQuestion();
    process.exit(isPerson ? EXIT.ok : process.exitCode);
  });

function eraseLine(lines: Interface): void {
  for (const name of ['e', 'u']) lines.write(null, { ctrl: true, name });
}

function oncePerPress(handle: () => void): () => void {
  let last = -Infinity;
  return () => {
    if (performance.now() - last > SAME_PRESS_MS) handle();
    last = performance.now();
  };
}
