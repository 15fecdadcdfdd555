import { Field, submitting } from '../ui/forms.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';
import { beginSignIn, configuredProvider } from './oidc.js';
import { signInWith } from './session.js';

export function SignInPage({ problem }: { problem?: string }) {
  const provider = useLoad(configuredProvider, []).value;
  const oidc = useAction(beginSignIn);
  return (
    <main class="sign-in">
      <div class="card stack">
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Sign in to Rookery</h1>
        <Problem message={oidc.error?.message ?? problem} />
        {provider && (
          <button class="primary" disabled={oidc.busy} onClick={() => oidc.run(provider)}>
            Continue with {new URL(provider.issuer).host}
          </button>
        )}
        <form class="stack" onSubmit={submitting(({ token = '' }) => signInWith(token))}>
          <Field
            label="Access token"
            hint={
              <>
                On a local network, <code>npx rookery token</code> prints one.
              </>
            }
          >
            <input name="token" type="password" autocomplete="off" required />
          </Field>
          <button class={provider ? '' : 'primary'}>Sign in with the token</button>
        </form>
      </div>
    </main>
  );
}
