import { useEffect, useState } from 'preact/hooks';
import type { Artifact, Conversation, ConversationRun, Routing, RunEvent } from '#api';
import { rookery } from '../session/session.js';
import { always, type Loading, useLoad } from '../ui/hooks.js';

/** A change to any run of a conversation brings that run among its most recently updated. */
const WATCHED_RUNS = 3;

/** The conversation as the server has it. It is read again only when one of its runs has changed. */
export function useConversation(contextId?: string, cursor?: string): Loading<Conversation | undefined> {
  return useLoad<(Conversation & { version: string }) | undefined>(
    async (options, last) => {
      if (!contextId) return undefined;
      const { items } = await rookery.runs.list({ contextId, limit: WATCHED_RUNS }, options);
      const version = items.map(({ taskId, state, updatedAt }) => taskId + state + updatedAt).join();
      return last?.version === version
        ? last
        : { ...(await rookery.conversations.get(contextId, { cursor }, options)), version };
    },
    [contextId, cursor],
    always,
  );
}

/** What a run's events tell before it is at rest. */
export interface Progress {
  routing?: Routing;
  doing?: string;
  artifacts?: Artifact[];
}

/** Follows a run while it works. If the stream fails, the conversation's own refresh still shows the outcome. */
export function useProgress(
  { taskId, state, turns, waitingFor }: ConversationRun,
  isLast: boolean,
  onRest: () => void,
): Progress {
  const [progress, setProgress] = useState<Progress>({});
  const isFollowed = isLast && state === 'working';
  useEffect(() => {
    if (!isFollowed) return undefined;
    const stop = new AbortController();
    async function follow() {
      let now: Progress = {};
      for await (const event of rookery.runs.events(taskId, { until: 'wait', signal: stop.signal }))
        setProgress((now = { ...now, ...changeBy(event, now) }));
      onRest();
    }
    follow().catch(() => {});
    return () => stop.abort();
  }, [isFollowed, turns.length, waitingFor === undefined]);
  return isFollowed ? progress : {};
}

function changeBy(event: RunEvent, { artifacts = [] }: Progress): Progress {
  switch (event.type) {
    case 'routing':
      return { routing: event.routing };
    case 'status':
      return event.state === 'working' && event.text ? { doing: event.text } : {};
    case 'step':
      return event.step.state === 'working' && !event.step.wait ? { doing: `${event.step.agent} is working` } : {};
    case 'artifact': {
      const { artifactId, name, parts } = event.artifact;
      const before = artifacts.find((one) => one.artifactId === artifactId);
      const text = [...(event.append && before ? before.parts : []), ...parts].map(({ text = '' }) => text).join('');
      const artifact = { artifactId, name: name ?? before?.name, parts: [{ text }] };
      return { artifacts: before ? artifacts.with(artifacts.indexOf(before), artifact) : [...artifacts, artifact] };
    }
    case 'run':
      return {};
  }
}
