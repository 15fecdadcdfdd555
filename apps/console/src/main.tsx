import { render } from 'preact';
import { App } from './app.js';
import { readRoute, route } from './route.js';
import { finishSignIn } from './session/oidc.js';
import { interrupt, resumeSession, session, signIn, takeLinkToken } from './session/session.js';
import { applyTheme } from './theme.js';

function arrive(): void {
  takeLinkToken();
  route.set(readRoute());
}

applyTheme();
resumeSession();
render(
  <main class="sign-in">
    <p role="status" class="progress">
      Signing in
    </p>
  </main>,
  document.body,
);
await finishSignIn().then(
  (token) => token && signIn(token),
  (error: Error) => interrupt(error.message),
);
arrive();
addEventListener('hashchange', arrive);
session.subscribe(() => route.set(readRoute()));
render(<App />, document.body);
