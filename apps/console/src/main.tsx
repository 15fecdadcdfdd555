import { render } from 'preact';
import { App } from './app.js';
import { readRoute, route } from './route.js';
import { finishSignIn } from './session/oidc.js';
import { resumeSession, signOut, takeLinkToken } from './session/session.js';
import { applyTheme } from './theme.js';

function arrive(): void {
  takeLinkToken();
  route.set(readRoute());
}

applyTheme();
resumeSession();
await finishSignIn().catch((error: Error) => signOut(error.message));
arrive();
addEventListener('hashchange', arrive);
render(<App />, document.body);
