import { type Fields, useForm } from '../drafts.js';
import { linkTo } from '../route.js';
import { rookery } from '../session/session.js';
import { Field, submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Dialog } from '../ui/layout.js';
import { Problem } from '../ui/states.js';

export function RegisterDialog({ onClose }: { onClose: () => void }) {
  // The token is a secret, and so no part of the draft.
  const form = useForm('register', { effects: 'unknown' });
  const { run, busy, error } = useAction(async ({ url = '', name, token, effects }: Fields) => {
    const credentials = token ? { type: 'bearer', token } : undefined;
    const agent = await rookery.agents.register({ url, name: name || undefined, credentials, effects });
    form.clear();
    return linkTo('agents', agent.name);
  });
  return (
    <Dialog title="Register an agent" busy={busy} onClose={onClose}>
      <form class="stack" onSubmit={submitting(run)}>
        <Field label="URL" hint="The base URL of any A2A 1.0 or 0.3 agent, or its card’s.">
          <input {...form.bind('url')} required inputMode="url" autocomplete="off" />
        </Field>
        <Field label="Name" hint="Optional. By default it is made from the card’s.">
          <input {...form.bind('name')} autocomplete="off" />
        </Field>
        <Field label="Bearer token" hint="Optional. Stored encrypted, and sent only to this agent.">
          <input name="token" type="password" autocomplete="off" />
        </Field>
        <Field label="Effects" hint="Decides whether a call may be repeated, or sent to a fallback.">
          <select {...form.bind('effects')}>
            <option value="unknown">Unknown: a repeat may do harm</option>
            <option value="none">None: it only reads</option>
            <option value="keyed">Keyed: a repeat does nothing twice</option>
          </select>
        </Field>
        <Problem message={error?.message} />
        <div class="row">
          <button
            type="button"
            class="end"
            disabled={busy}
            onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
          >
            Close
          </button>
          <button class="primary" aria-busy={busy}>
            {busy ? 'Reading its card' : 'Register'}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
