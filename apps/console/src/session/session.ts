import { decodeJwt } from 'jose/jwt/decode';
import { Store } from '../store.js';

const KEY = 'rookery.token';

export interface Session {
  token?: string;
  /** For display only. The orchestrator is what verifies the token. */
  user?: string;
  /** Why the user is signed out. */
  problem?: string;
}

export const session = new Store<Session>({});

export const currentToken = () => session.value.token;

/** Takes a token as people paste it: wrapped, quoted, or with its header's `Bearer`. It is kept for this tab only. */
export function signIn(pasted: string): void {
  const token = pasted.replace(/[\s"']/g, '').replace(/^(.*#token=|(authorization:)?bearer)/i, '');
  try {
    if (!/^[\w.-]+$/.test(token)) throw new SyntaxError();
    const claims = decodeJwt<{ name?: unknown; preferred_username?: unknown }>(token);
    const user = [claims.name, claims.preferred_username, claims.sub].find((claim) => typeof claim === 'string');
    sessionStorage.setItem(KEY, token);
    session.set({ token, user });
  } catch {
    signOut('That is not a token. A token is three parts joined by dots, and begins with “eyJ”.');
  }
}

export function signOut(problem?: string): void {
  sessionStorage.removeItem(KEY);
  session.set({ problem });
}

export function resumeSession(): void {
  const token = sessionStorage.getItem(KEY);
  if (token) signIn(token);
}

/** A sign-in link has its token in the fragment, which no server sees. It leaves the address bar at once. */
export function takeLinkToken(): void {
  if (!location.hash.startsWith('#token=')) return;
  const link = location.hash;
  history.replaceState(null, '', location.pathname);
  signIn(link);
}
