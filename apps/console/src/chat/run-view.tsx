import { Fragment } from 'preact';
import type { Artifact, ConversationRun } from '#api';
import { isTerminal } from '#protocol/states';
import { Outcome, Parts } from '../content/parts.js';
import { AnswerControls } from '../content/question.js';
import { RoutingReasons, routingSummary } from '../content/routing-reasons.js';
import { linkTo } from '../route.js';
import { rookery } from '../session/session.js';
import { useAction } from '../ui/hooks.js';
import { Badge, Problem } from '../ui/states.js';
import { useProgress } from './conversation.js';

/** One run of a conversation: the user's messages, the questions between them, and how it stands. */
export function RunView({ run, isLast, reload }: { run: ConversationRun; isLast: boolean; reload: () => void }) {
  const { taskId, state, turns } = run;
  const {
    routing = run.routing,
    artifacts = run.artifacts ?? [],
    doing = 'Working',
  } = useProgress(run, isLast, reload);
  const cancel = useAction(() => rookery.runs.cancel(taskId).then(reload));
  const isBusy = state === 'working' && !run.waitingFor;
  return (
    <>
      {turns.map(({ question, parts }, index) => (
        <Fragment key={index}>
          {question && (
            <article class="message theirs" aria-label="Rookery">
              <Parts parts={question} />
            </article>
          )}
          <article class="message mine" aria-label="You">
            {run.retryOf && index === 0 && <small>Retried</small>}
            {parts.map((part, place) =>
              part.text === undefined ? (
                <Parts key={place} parts={[part]} />
              ) : (
                <p key={place} class="text" dir="auto">
                  {part.text}
                </p>
              ),
            )}
          </article>
        </Fragment>
      ))}
      <article class="message theirs" aria-label="Rookery" aria-busy={isBusy}>
        <Drafts artifacts={artifacts} run={run} />
        <Outcome run={run} />
        {run.question && <AnswerControls run={run} inWords={!isLast} onAnswered={reload} />}
        {isBusy && <p class="progress">{doing}</p>}
        <Problem message={isTerminal(state) ? undefined : cancel.error?.message} />
        {routing && (
          <details>
            <summary>{routingSummary(routing)}</summary>
            <RoutingReasons routing={routing} />
          </details>
        )}
        <footer class="row">
          <Badge state={state} />
          <a href={linkTo('tasks', taskId)}>Open the run</a>
          {!isTerminal(state) && (
            <button class="quiet" aria-busy={cancel.busy} onClick={() => cancel.run()}>
              Cancel
            </button>
          )}
        </footer>
      </article>
    </>
  );
}

/** What has been written on the way, each under its step's name. Only the latest is open. */
function Drafts({ artifacts, run }: { artifacts: Artifact[]; run: ConversationRun }) {
  const written = artifacts.filter(({ parts }) => parts.some(({ text }) => text));
  return (
    <>
      {written.map(({ artifactId, name, parts }, index) => {
        const id = artifactId.split('/')[0];
        const step = run.workflow ? id : run.steps.find((one) => one.id === id)?.skill;
        return (
          <details key={artifactId} open={index === written.length - 1}>
            <summary>{[step, name].filter(Boolean).join(': ') || 'Draft'}</summary>
            <Parts parts={parts.filter(({ text }) => text)} />
          </details>
        );
      })}
    </>
  );
}
