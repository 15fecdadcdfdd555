import type { Artifact, Part, Run } from '#api';
import { isTerminal } from '#protocol/states';
import { api } from '../api/http.js';
import { AuditTable } from '../audit/audit-table.js';
import { Outcome } from '../chat/turn-view.js';
import { Json, Parts, partsOf } from '../content/parts.js';
import { RoutingReasons } from '../content/routing-reasons.js';
import { go, href, type Route } from '../route.js';
import { Field, submitting } from '../ui/forms.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Facts, Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { duration, Time } from '../ui/time.js';
import { RunGraph } from './run-graph.js';
import { loadStory, type TaskStory } from './task-story.js';
import { Timeline } from './timeline.js';

interface Props {
  id: string;
  story: TaskStory;
  reload: () => void;
}

export function TaskPage({ id = '' }: Route) {
  const loading = useLoad(
    (signal) => loadStory(id, signal),
    [id],
    (story) => !story || !isTerminal(story.task.state),
  );
  return <Loaded from={loading}>{(story) => <Story id={id} story={story} reload={loading.reload} />}</Loaded>;
}

function Story({ id, story, reload }: Props) {
  const { task, run, work, audit, isOwn } = story;
  const endedAt = isTerminal(task.state) ? task.updatedAt : undefined;
  const artifacts = task.artifacts ?? artifactsOf(run);
  const cancel = useAction(() => api(`runs/${id}/cancel`, { method: 'POST' }).finally(reload));
  const retry = useAction(async () =>
    go(`tasks/${(await api<Run>(`runs/${id}/retry`, { body: { wait: false } })).taskId}`),
  );
  const title = run ? `Run${run.workflow ? ` of ${run.workflow.name}` : ''}` : `${task.agent}/${task.skill}`;
  return (
    <>
      <Heading
        title={title}
        about={task.history?.[0]?.parts[0]?.text?.slice(0, 200)}
        badge={<Badge state={task.state} />}
      >
        {isOwn && !endedAt && (
          <button class="danger" onClick={() => cancel.run()}>
            Cancel the run
          </button>
        )}
        {isOwn && task.state === 'failed' && !run?.undo && (
          <button onClick={() => retry.run()}>Retry unfinished steps</button>
        )}
      </Heading>
      <Problem message={(cancel.error ?? retry.error)?.message} />
      <Facts
        of={{
          Started: <Time at={task.createdAt} />,
          Took: duration(task.createdAt, endedAt),
          User: task.owner,
          'Called by': task.actor,
          Task: id,
          Trace: <a href={href('tasks', { traceId: task.traceId })}>{task.traceId}</a>,
          'Waiting for': run?.waitingFor?.map(({ kind, key }) => `${kind} “${key}”`).join(', '),
          Undo: run?.undo,
          Retries: run?.retryOf && <a href={href(`tasks/${run.retryOf}`)}>an earlier run</a>,
        }}
      />
      {run?.question && (
        <Section title="Question">
          <Outcome run={run} />
          {isOwn && <AnswerForm key={run.updatedAt} id={id} reload={reload} />}
        </Section>
      )}
      {work.length > 0 && (
        <>
          <Section title="Graph">
            <RunGraph story={story} />
          </Section>
          <Section title="Timeline">
            <Timeline work={work} from={task.createdAt} to={endedAt} />
          </Section>
        </>
      )}
      {run?.answer && endedAt && (
        <Section title={run.error ? 'What went wrong' : 'Answer'}>
          <Outcome run={run} />
          <Json label="Output" value={run.output} />
        </Section>
      )}
      {run?.routing && (
        <Section title="Routing">
          <RoutingReasons routing={run.routing} />
        </Section>
      )}
      {task.history && (
        <Section title="Messages">
          {task.history.map(({ messageId, role, parts }) => (
            <Labelled key={messageId} label={role === 'ROLE_USER' ? 'Caller' : 'Agent'} parts={parts} />
          ))}
        </Section>
      )}
      {artifacts.length > 0 && (
        <Section title="Artifacts">
          {artifacts.map(({ artifactId, name, parts }) => (
            <Labelled key={artifactId} label={name ?? artifactId} parts={parts} />
          ))}
        </Section>
      )}
      {audit && (
        <Section title="Audit trail">
          <AuditTable entries={audit.items} />
          {audit.nextCursor && <a href={href('audit', { taskId: id })}>See all of it</a>}
        </Section>
      )}
    </>
  );
}

function Labelled({ label, parts }: { label: string; parts: Part[] }) {
  return (
    <div class="labelled">
      <small>{label}</small>
      <div class="stack">
        <Parts parts={parts} />
      </div>
    </div>
  );
}

function artifactsOf(run?: Run): Artifact[] {
  return (run?.steps ?? [])
    .map((step) => ({ artifactId: step.id, parts: partsOf(step) }))
    .filter(({ parts }) => parts.length > 0);
}

function AnswerForm({ id, reload }: Omit<Props, 'story'>) {
  const { run, error } = useAction((text?: string) =>
    api('ask', { body: { text, taskId: id, wait: false } }).then(reload),
  );
  return (
    <form class="stack" onSubmit={submitting(({ text }) => run(text))}>
      <Field label="Your answer">
        <input name="text" required autocomplete="off" />
      </Field>
      <Problem message={error?.message} />
      <div>
        <button class="primary">Answer</button>
      </div>
    </form>
  );
}
