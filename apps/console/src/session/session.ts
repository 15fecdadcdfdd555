import { decodeJwt } from 'jose/jwt/decode';
import { RookeryClient, RookeryError } from '#rest-client';
import { forgetDrafts } from '../drafts.js';
import { Store } from '../store.js';
import { forgetGrant, leaveProvider, refreshedToken } from './oidc.js';

const TOKEN = 'rookery.token';
/** Whose drafts the tab holds. */
const IDENTITY = 'rookery.identity';

/** The console is one folder below the orchestrator's root, wherever a proxy has put that. */
const ROOT = new URL('..', location.href).href;

export interface Session {
  /** For display only. The orchestrator is what verifies the token. Unset while signed out. */
  user?: string;
  /** Differs with each sign-in. */
  id?: string;
  /** Why the user is signed out. */
  problem?: string;
}

export const session = new Store<Session>({});

/** Each sign-in has its own, so that no request is ever repeated with another user's token. */
export let rookery: RookeryClient;

/** Takes a token as people paste it: wrapped, quoted, or with its header's `Bearer`. It is kept for this tab only. */
export function signIn(pasted: string): void {
  const token = pasted.replace(/[\s"']/g, '').replace(/^(.*#token=|(authorization:)?bearer)/i, '');
  try {
    if (!/^[\w.-]+$/.test(token)) throw new SyntaxError();
    const claims = decodeJwt(token);
    const user = [claims.name, claims.preferred_username, claims.sub, ''].find((claim) => typeof claim === 'string');
    const identity = JSON.stringify([claims.iss, claims.sub, claims.tenant]);
    if (sessionStorage.getItem(IDENTITY) !== identity) forgetDrafts();
    sessionStorage.setItem(IDENTITY, identity);
    sessionStorage.setItem(TOKEN, token);
    rookery = new RookeryClient({
      url: ROOT,
      retries: 2,
      token: (refused) => (refused ? renew(token, refused) : token),
    });
    session.set({ user, id: token });
  } catch {
    interrupt('That is not a token. A token is three parts joined by dots, and begins with “eyJ”.');
  }
}

/** Gives the refused token back if there is no other to be had. */
async function renew(id: string, refused: string): Promise<string> {
  const token = session.value.id === id ? await refreshedToken() : undefined;
  if (session.value.id !== id) return refused;
  if (token) sessionStorage.setItem(TOKEN, token);
  else interrupt('The token has expired, or is not valid. Sign in again: what you typed is kept.');
  return token ?? refused;
}

/** Asks for a sign-in, and keeps the page's address and drafts. */
export function interrupt(problem?: string): void {
  sessionStorage.removeItem(TOKEN);
  session.set({ problem });
}

export function signOut(): void {
  forgetDrafts();
  // Swagger UI once kept its token there.
  localStorage.removeItem('authorized');
  history.replaceState(null, '', location.pathname);
  interrupt();
  leaveProvider();
}

/** A token that the user brings replaces any sign-in by OIDC. */
export function signInWith(pasted: string): void {
  forgetGrant();
  signIn(pasted);
}

export function resumeSession(): void {
  const token = sessionStorage.getItem(TOKEN);
  if (token) signIn(token);
}

/** A sign-in link has its token in the fragment, which no server sees. It leaves the address bar at once. */
export function takeLinkToken(): void {
  if (!location.hash.startsWith('#token=')) return;
  const link = location.hash;
  history.replaceState(null, '', location.pathname);
  signInWith(link);
}

export const statusOf = (error: unknown) => (error instanceof RookeryError ? error.status : undefined);

/** Each refusal is a row in the audit log, so a page that refreshes must not go on asking. */
const forbidden = new Set<string>();
session.subscribe(() => forbidden.clear());

/** For a kind of thing that only some users may see: gives nothing in place of a refusal. */
export async function ifVisible<Answer>(kind: string, read: () => Promise<Answer>): Promise<Answer | undefined> {
  if (forbidden.has(kind)) return undefined;
  return read().catch((error: unknown) => {
    if (statusOf(error) === 403) forbidden.add(kind);
    else if (statusOf(error) !== 404) throw error;
    return undefined;
  });
}
