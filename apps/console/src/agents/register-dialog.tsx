import type { Agent } from '#api';
import { api } from '../api/http.js';
import { go } from '../route.js';
import { Field, type Fields, submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Dialog } from '../ui/layout.js';
import { Problem } from '../ui/states.js';

async function register({ url, name, token, effects }: Fields): Promise<void> {
  const credentials = token ? { type: 'bearer', token } : undefined;
  const body = { url, name: name || undefined, credentials, effects };
  go(`agents/${(await api<Agent>('agents', { body })).name}`);
}

export function RegisterDialog({ onClose }: { onClose: () => void }) {
  const { run, busy, error } = useAction(register);
  return (
    <Dialog title="Register an agent" onClose={onClose}>
      <form class="stack" onSubmit={submitting(run)}>
        <Field label="URL" hint="The base URL of any A2A 1.0 or 0.3 agent, or its card’s.">
          <input name="url" required inputMode="url" autocomplete="off" />
        </Field>
        <Field label="Name" hint="Optional. By default it is made from the card’s.">
          <input name="name" autocomplete="off" />
        </Field>
        <Field label="Bearer token" hint="Optional. Stored encrypted, and sent only to this agent.">
          <input name="token" type="password" autocomplete="off" />
        </Field>
        <Field label="Effects" hint="Decides whether a call may be repeated, or sent to a fallback.">
          <select name="effects">
            <option value="unknown">Unknown: a repeat may do harm</option>
            <option value="none">None: it only reads</option>
            <option value="keyed">Keyed: a repeat does nothing twice</option>
          </select>
        </Field>
        <Problem message={error?.message} />
        <div class="row">
          <button type="button" class="end" onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>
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
