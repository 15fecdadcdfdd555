import { useEffect, useRef } from 'preact/hooks';
import type { Agent, AskRequest, Conversation } from '#api';
import { useAttachments } from '../content/attachments.js';
import { draftOf, type Fields, sendOnce, unconfirmed, useForm } from '../drafts.js';
import { linkTo } from '../route.js';
import { rookery } from '../session/session.js';
import { submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';

interface Props {
  contextId?: string;
  conversation?: Conversation;
  agents: Agent[];
  /** From the address, for a link that suggests a message. */
  suggested: Fields;
  reload: () => void;
}

/** A message stays in the box, with its files, until the server is known to have it. */
export function Composer({ contextId, conversation, agents, suggested, reload }: Props) {
  const name = `chat.${contextId ?? ''}`;
  const form = useForm(name, suggested);
  const { text = '', agent = '' } = form.fields;
  const attachments = useAttachments(name);
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);
  const last = conversation?.runs.at(-1);
  const asking = last?.question && last;

  /** Keeps whatever has been typed since. */
  function takeOut({ text: sent = '', files = [] }: AskRequest, destination: string) {
    const now = draftOf<Fields>(name).value?.text ?? text;
    form.clear();
    draftOf<Fields>(destination).set({ agent, text: now.startsWith(sent) ? now.slice(sent.length) : now });
    attachments.remove(
      attachments.files.filter(({ url, raw }) => files.some((file) => file.url === url && file.raw === raw)),
    );
  }

  // Until the conversation is known, it is not known whether the message would answer a question.
  const isReady = !attachments.isBusy && (!contextId || conversation !== undefined);
  const send = useAction(async () => {
    const { files } = attachments;
    if (!isReady || (!text.trim() && files.length === 0)) return undefined;
    const target = asking ? { taskId: asking.taskId } : { agent: agent || undefined };
    const request: AskRequest = { text, files, contextId, ...target, wait: false };
    const typed = [text.trim(), files.map(({ filename, url, raw }) => [filename, url, raw?.length])];
    const run = await sendOnce(name, typed, request, (...sent) => rookery.ask(...sent)).finally(reload);
    takeOut(request, `chat.${run.contextId}`);
    return contextId ? undefined : linkTo('chat', run.contextId);
  });

  const sent = unconfirmed<AskRequest>(name);
  const key = sent.value?.idempotencyKey;
  const hasArrived =
    !send.busy && conversation?.runs.some(({ turns }) => turns.some(({ messageId }) => messageId === key));
  const settled = useRef<Error>(undefined);
  useEffect(() => {
    if (!hasArrived) return;
    settled.current = send.error;
    takeOut(sent.value?.request ?? {}, name);
    sent.set(undefined);
  }, [hasArrived]);

  function sendOnEnter(event: KeyboardEvent) {
    // In an input method, Enter picks a character.
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send.run();
  }

  const problem = send.error === settled.current ? undefined : send.error?.message;
  return (
    <form class="composer" onSubmit={submitting(() => send.run())}>
      <Problem message={problem && key ? `${problem} Sending it again is safe.` : problem} />
      <textarea
        ref={box}
        aria-label="Message"
        placeholder={asking ? 'Answer the question' : 'Ask anything that the agents can do'}
        rows={2}
        {...form.bind('text')}
        onKeyDown={sendOnEnter}
      />
      <div class="row">
        {!asking && (
          <select aria-label="Agent" {...form.bind('agent')}>
            <option value="">Any agent</option>
            {agents.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {attachments.controls}
        <button class="primary end" disabled={!isReady} aria-busy={send.busy}>
          Send
        </button>
      </div>
    </form>
  );
}
