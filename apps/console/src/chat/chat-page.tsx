import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Agent, Page } from '#api';
import { isWaiting } from '#protocol/states';
import { api } from '../api/http.js';
import type { Route } from '../route.js';
import { useStore } from '../store.js';
import { useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Composer } from './composer.js';
import { conversation, isUnderWay, say } from './conversation.js';
import { TurnView } from './turn-view.js';

const MOST_EXAMPLES = 6;
const NEAR_END_PX = 80;

export function ChatPage({ query }: Route) {
  const turns = useStore(conversation);
  const last = turns.at(-1);
  const log = useRef<HTMLDivElement>(null);
  // Someone who has scrolled up to read is left there, until they send again.
  const isFollowing = useRef(true);
  useLayoutEffect(() => void (isFollowing.current = true), [turns.length]);
  useLayoutEffect(() => {
    if (isFollowing.current) log.current?.scrollTo({ top: log.current.scrollHeight });
  });

  return (
    <div class="chat">
      <Heading title="Chat" about="The orchestrator finds the agents for what you ask.">
        {last && <button onClick={() => conversation.set([])}>New conversation</button>}
      </Heading>
      <div
        ref={log}
        class="log"
        role="log"
        aria-label="Conversation"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        }}
      >
        {turns.map((turn, index) => (
          <TurnView key={index} turn={turn} isLast={turn === last} />
        ))}
        {!last && <Examples />}
      </div>
      <Composer
        placeholder={isWaiting(last?.run?.state) ? 'Answer the question' : 'Ask anything that the agents can do'}
        draft={query.text}
        busy={isUnderWay(last)}
        onSend={(text, files) => void say(text, files)}
      />
    </div>
  );
}

/** An example is sent with one click, so it is only of a skill that changes nothing. */
function Examples() {
  const agents = useLoad((signal) => api<Page<Agent>>('agents', { signal }), []);
  const exampleOf = ({ name, skills }: Agent) => {
    const text = skills.find(({ effects }) => effects === 'none')?.examples[0];
    return text ? [{ name, text }] : [];
  };
  return (
    <div class="welcome">
      <Empty title="What do you need?">Write in your own words, or begin with an example.</Empty>
      <Loaded from={agents}>
        {({ items }) => (
          <div class="examples">
            {items
              .filter(({ enabled, health }) => enabled && health !== 'down')
              .flatMap(exampleOf)
              .slice(0, MOST_EXAMPLES)
              .map(({ name, text }) => (
                <button key={name} onClick={() => void say(text)}>
                  <small>{name}</small>
                  {text}
                </button>
              ))}
          </div>
        )}
      </Loaded>
    </div>
  );
}
