import type { Artifact, Part, Run } from '#api';
import { isTerminal } from '#protocol/states';
import { AUDIT_TABLE } from '../audit/audit-table.js';
import { Json, Outcome, Parts, partsOf } from '../content/parts.js';
import { AnswerControls } from '../content/question.js';
import { RoutingReasons } from '../content/routing-reasons.js';
import { href, linkTo, type Route } from '../route.js';
import { useLoad } from '../ui/hooks.js';
import { Facts, Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { duration, Time } from '../ui/time.js';
import { RunGraph } from './run-graph.js';
import { StepsTable, tokensOf } from './steps-table.js';
import { useTaskActions } from './task-actions.js';
import { loadStory, type TaskStory } from './task-story.js';
import { Timeline } from './timeline.js';

interface Props {
  id: string;
  story: TaskStory;
  reload: () => void;
}

export function TaskPage({ id = '' }: Route) {
  const loading = useLoad(
    (options) => loadStory(id, options),
    [id],
    (story) => !story || !isTerminal(story.task.state) || (story.run ?? story.task).undo === 'running',
  );
  return <Loaded from={loading}>{(story) => <Story id={id} story={story} reload={loading.reload} />}</Loaded>;
}

function Story({ id, story, reload }: Props) {
  const { task, run, work, audit, isOwn } = story;
  const endedAt = isTerminal(task.state) ? task.updatedAt : undefined;
  const artifacts = task.artifacts ?? artifactsOf(run);
  const { buttons, problem } = useTaskActions(id, story, reload);
  const { error, undo, retryOf, retriedBy } = run ?? task;
  const withheld = isOwn ? undefined : task.withheld;
  const link = (target: string | undefined, text: string) => target && <a href={linkTo('tasks', target)}>{text}</a>;
  const title = run ? `Run${run.workflow ? ` of ${run.workflow.name}` : ''}` : `${task.agent}/${task.skill}`;
  return (
    <>
      <Heading
        title={title}
        about={(run?.request ?? task.history?.[0]?.parts[0]?.text)?.slice(0, 500)}
        badge={<Badge state={task.state} />}
      >
        {buttons}
      </Heading>
      <Problem message={problem} />
      {withheld && (
        <p class="notice">
          Only admins of the tenant “{task.tenant}” see its content. Withheld: {withheld.join(', ')}.
        </p>
      )}
      <Facts
        of={{
          Started: <Time at={task.createdAt} />,
          Took: duration(task.createdAt, endedAt),
          User: task.owner,
          'Called by': task.actor,
          'Part of': task.actor && link(task.rootId, 'its run'),
          Conversation: isOwn && <a href={linkTo('chat', run!.contextId)}>open in the chat</a>,
          Error: error?.code,
          Tokens: story.usage?.inputTokens ? tokensOf(story.usage) : undefined,
          Task: id,
          Trace: <a href={href('tasks', { q: task.traceId })}>{task.traceId}</a>,
          'Waiting for': run?.waitingFor?.map(({ kind, key }) => `${kind} “${key}”`).join(', '),
          Undo: undo,
          Retries: link(retryOf, 'an earlier task'),
          'Retried by': link(retriedBy, 'a later task'),
        }}
      />
      {run?.question && (
        <Section title="Question">
          <Outcome run={run} />
          {isOwn && <AnswerControls run={run} inWords onAnswered={reload} />}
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
      {task.steps?.length ? (
        <Section title="Steps">
          <StepsTable steps={task.steps} calls={task.calls} />
        </Section>
      ) : null}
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
          <Table rows={audit.items} {...AUDIT_TABLE} />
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
