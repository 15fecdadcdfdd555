import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Agent } from '#api';
import { draftOf, type Fields } from '../drafts.js';
import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Badge, Empty, Loaded, Problem } from '../ui/states.js';
import { Composer } from './composer.js';
import { useConversation } from './conversation.js';
import { RunView } from './run-view.js';

const MOST_EXAMPLES = 6;
const NEAR_END_PX = 80;

export function ChatPage({ id, query: { cursor, ...suggested } }: Route) {
  const loading = useConversation(id, cursor);
  const { value: conversation, reload } = loading;
  const all = useLoad((options) => rookery.list<Agent>('/agents', { limit: 500 }, Infinity, options), []).value ?? [];
  const agents = all.filter(({ enabled, health, skills }) => enabled && health !== 'down' && skills.length > 0);
  const [isListOpen, setListOpen] = useState(false);
  const turns = conversation?.runs.flatMap((run) => run.turns).length;

  const log = useRef<HTMLDivElement>(null);
  // Someone who has scrolled up to read is left there, until the next message.
  const isFollowing = useRef(true);
  useLayoutEffect(() => void (isFollowing.current = true), [turns]);
  useLayoutEffect(() => {
    const observer = new MutationObserver(
      () => id && isFollowing.current && log.current?.scrollTo({ top: log.current.scrollHeight }),
    );
    observer.observe(log.current!, { childList: true, characterData: true, subtree: true });
    return () => observer.disconnect();
  }, []);

  return (
    <div class="chat" data-list={isListOpen}>
      <Heading title="Chat">
        <button class="list-toggle" aria-expanded={isListOpen} onClick={() => setListOpen(!isListOpen)}>
          Conversations
        </button>
        {id && (
          <a class="button" href={href('chat')}>
            New conversation
          </a>
        )}
      </Heading>
      <Conversations current={id} />
      <div
        ref={log}
        class="log"
        role="log"
        aria-label="Conversation"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        }}
      >
        {id ? (
          <Loaded from={loading}>
            {() => (
              <>
                {conversation?.nextCursor && (
                  <a href={linkTo('chat', id, { cursor: conversation.nextCursor })}>Earlier messages</a>
                )}
                {conversation?.runs.map((run, index, { length }) => (
                  <RunView key={run.taskId} run={run} isLast={!cursor && index === length - 1} reload={reload} />
                ))}
              </>
            )}
          </Loaded>
        ) : (
          <Welcome agents={agents} />
        )}
      </div>
      {id && cursor ? (
        <a class="button" href={linkTo('chat', id)}>
          Back to the latest messages
        </a>
      ) : (
        <Composer contextId={id} conversation={conversation} agents={agents} suggested={suggested} reload={reload} />
      )}
    </div>
  );
}

function Conversations({ current }: { current?: string }) {
  const [cursor, setCursor] = useState<string>();
  const { value, error } = useLoad(
    (options) => rookery.conversations.list({ limit: 30, cursor }, options),
    [cursor],
    always,
  );
  return (
    <nav class="conversations" aria-label="Conversations">
      {!value && <Problem message={error?.message} />}
      {value?.items.length === 0 && <small>Your conversations will be listed here.</small>}
      {cursor && (
        <button class="quiet" onClick={() => setCursor(undefined)}>
          Newest
        </button>
      )}
      {value?.items.map(({ contextId, title, state }) => (
        <a
          key={contextId}
          href={linkTo('chat', contextId)}
          title={title}
          aria-current={contextId === current ? 'page' : undefined}
        >
          <span dir="auto">{title}</span>
          {state !== 'completed' && <Badge state={state} />}
        </a>
      ))}
      {value?.nextCursor && (
        <button class="quiet" onClick={() => setCursor(value.nextCursor!)}>
          Older
        </button>
      )}
    </nav>
  );
}

/** An example is only of a skill that changes nothing. It is added to the box, and not sent. */
function Welcome({ agents }: { agents: Agent[] }) {
  const examples = agents.flatMap(({ name, skills }) => {
    const text = skills.find(({ effects }) => effects === 'none')?.examples[0];
    return text ? [{ name, text }] : [];
  });
  function suggest(text: string) {
    const draft = draftOf<Fields>('chat.');
    const typed = examples.some((example) => example.text === draft.value?.text) ? '' : draft.value?.text;
    draft.set({ ...draft.value, text: typed ? `${typed}\n${text}` : text });
    document.querySelector<HTMLElement>('.composer textarea')?.focus();
  }
  return (
    <div class="welcome">
      <Empty title="What do you need?">Write in your own words, and the orchestrator finds the agents for it.</Empty>
      <div class="examples">
        {examples.slice(0, MOST_EXAMPLES).map(({ name, text }) => (
          <button key={name} onClick={() => suggest(text)}>
            <small>{name}</small>
            {text}
          </button>
        ))}
      </div>
    </div>
  );
}
