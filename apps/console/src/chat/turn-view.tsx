import type { Run } from '#api';
import { isTerminal } from '#protocol/states';
import { Parts } from '../content/parts.js';
import { Prose } from '../content/prose.js';
import { RoutingReasons, routingSummary } from '../content/routing-reasons.js';
import { href } from '../route.js';
import { useAction } from '../ui/hooks.js';
import { Badge, Problem } from '../ui/states.js';
import { cancel, isUnderWay, type Turn } from './conversation.js';

export function TurnView({ turn, isLast }: { turn: Turn; isLast: boolean }) {
  const { text, files, taskId, run, routing, drafts, progress, problem } = turn;
  const stop = useAction(cancel);
  const isCancelable = isLast && taskId && (isUnderWay(turn) || (run && !isTerminal(run.state)));
  return (
    <>
      <article class="message mine" aria-label="You">
        {text && (
          <p class="text" dir="auto">
            {text}
          </p>
        )}
        <Parts parts={files} />
      </article>
      <article class="message theirs" aria-label="Rookery" aria-busy={isUnderWay(turn)}>
        {run ? <Outcome run={run} /> : Object.entries(drafts).map(([id, draft]) => <Prose key={id} text={draft} />)}
        {isUnderWay(turn) && <p class="progress">{progress ?? 'Working'}</p>}
        <Problem message={problem ?? stop.error?.message} />
        {routing && (
          <details>
            <summary>{routingSummary(routing)}</summary>
            <RoutingReasons routing={routing} />
          </details>
        )}
        {taskId && (
          <footer class="row">
            {run && (isLast || !run.question) && <Badge state={run.state} />}
            <a href={href(`tasks/${taskId}`)}>Open the run</a>
            {isCancelable && (
              <button class="quiet" onClick={() => stop.run(turn)}>
                Cancel
              </button>
            )}
          </footer>
        )}
      </article>
    </>
  );
}

export function Outcome({ run: { question, answer, steps } }: { run: Run }) {
  return <Parts parts={question ?? [{ text: answer }, ...steps.flatMap(({ files }) => files ?? [])]} />;
}
