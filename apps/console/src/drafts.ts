import type { TargetedEvent } from 'preact';
import { newKey, RookeryError } from '#rest-client';
import { Store, useStore } from './store.js';

const PREFIX = 'rookery.draft.';
const open = new Map<string, Store<unknown>>();

const askBeforeLeaving = (event: Event) => event.preventDefault();

/** What a user has typed and not yet sent. It outlives the page, a reload and a new sign-in, in this tab. */
export function draftOf<Value>(name: string): Store<Value | undefined> {
  if (!open.has(name)) {
    const draft = new Store<unknown>(JSON.parse(sessionStorage.getItem(PREFIX + name) ?? 'null') ?? undefined);
    draft.subscribe(() => {
      // After a sign-out, what was still under way must leave nothing for the next user.
      if (open.get(name) !== draft) return;
      sessionStorage.removeItem(PREFIX + name);
      try {
        if (draft.value !== undefined) sessionStorage.setItem(PREFIX + name, JSON.stringify(draft.value));
      } catch {
        // The storage is full. The draft is still in memory, so the browser is to ask before it leaves the page.
        addEventListener('beforeunload', askBeforeLeaving);
      }
    });
    open.set(name, draft);
  }
  return open.get(name) as Store<Value | undefined>;
}

export function forgetDrafts(): void {
  open.clear();
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}

export type Fields = Record<string, string>;
type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** A form whose fields are a draft. Spread `bind(name)` on each control. */
export function useForm(name: string, initial: Fields = {}) {
  const draft = draftOf<Fields>(name);
  const typed = useStore(draft);
  const fields = { ...initial, ...typed };
  const set = (change: Fields) => draft.set({ ...draft.value, ...change });
  return {
    fields,
    isEdited: typed !== undefined,
    set,
    clear: () => draft.set(undefined),
    bind: (name: string) => ({
      name,
      value: fields[name] ?? '',
      onInput: ({ currentTarget }: TargetedEvent<Control>) => set({ [name]: currentTarget.value }),
    }),
  };
}

export type Form = ReturnType<typeof useForm>;

interface Unconfirmed<Request> {
  typed: string;
  idempotencyKey: string;
  request: Request;
}

/** The request of this name that was sent and has had no answer. */
export const unconfirmed = <Request>(name: string) => draftOf<Unconfirmed<Request>>(`${name}.sent`);

/** Refusals that a request does not get if an earlier copy of it has been accepted. */
const NEVER_ACCEPTED = [400, 404, 409, 413, 415, 422];

/** Until an answer comes, sending what was `typed` again repeats the first request with its key, and so acts once. */
export async function sendOnce<Request, Answer>(
  name: string,
  typed: unknown,
  request: Request,
  send: (request: Request, options: { idempotencyKey: string }) => Promise<Answer>,
): Promise<Answer> {
  const sent = unconfirmed<Request>(name);
  const fresh = { typed: JSON.stringify(typed), idempotencyKey: newKey(), request };
  const sending = sent.value?.typed === fresh.typed ? sent.value : fresh;
  sent.set(sending);
  try {
    const answer = await send(sending.request, { idempotencyKey: sending.idempotencyKey });
    sent.set(undefined);
    return answer;
  } catch (error) {
    if (error instanceof RookeryError && NEVER_ACCEPTED.includes(error.status)) sent.set(undefined);
    throw error;
  }
}
