import { randomUUID } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Dispatcher } from 'undici';
import { clientTls, SecretBox } from '#auth';
import { memoryBudgetOf } from '#capacity';
import { hostOf, portOf, Settings } from '#config';
import { type Delegation, type ForeignAccess, PeerError, type PeerSession } from '#registry';
import { guardedDispatcher, isListed, isPublicAddress } from '../transport/address-guard.js';
import { Forbidden, httpFailure, Unauthenticated, Unsupported } from '../transport/failures.js';
import { type Send, sendRequest } from '../transport/http-request.js';
import { HttpTransport, JSON_RPC, REST } from '../transport/http-transport.js';
import { outboundDispatcher } from '../transport/proxy-tunnel.js';
import type { Transport } from '../transport/transport.js';
import { readDocument } from './answers.js';
import { Authorizer, type Credentials } from './credentials.js';
import { ForeignSession } from './foreign-session.js';
import { ForeignTransport } from './foreign-transport.js';
import { PythonA2aTransport } from './python-a2a-transport.js';

type Trust = Pick<ForeignAccess, 'guarded' | 'credentials'>;

interface BoundCredentials {
  credentials: Credentials;
  origins: string[];
}

const MAX_CARD_BYTES = 1024 * 1024;
const ENCRYPTED_AS = 'agent credentials';

/** Everything that is sent to a foreign agent passes here. It never carries a token of this network. */
@Injectable()
export class ForeignClient implements OnApplicationShutdown {
  private readonly open: Dispatcher;
  private readonly guarded: Dispatcher;
  private readonly authorizers = new LRUCache<string, Authorizer>({ max: 1000 });
  private readonly sdkTransports = new LRUCache<string, Promise<Transport>>({ max: 1000 });

  constructor(
    private readonly settings: Settings,
    private readonly secrets: SecretBox,
  ) {
    this.open = outboundDispatcher({
      proxies: settings,
      connectTimeoutMs: settings.CONNECT_TIMEOUT,
      ca: clientTls(settings).ca,
    });
    this.guarded = guardedDispatcher(settings);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.open.destroy(), this.guarded.destroy()]);
  }

  /** The origins are encrypted with the credentials, so that neither a changed card nor an edited row can send them elsewhere. */
  encrypt(credentials: Credentials, urls: string[]): string {
    const origins = urls.map((url) => new URL(url).origin);
    return this.secrets.encrypt(JSON.stringify({ credentials, origins } satisfies BoundCredentials), ENCRYPTED_AS);
  }

  /** Why the address may not be called, if that is so. */
  async refusalOf(url: string, { credentials, guarded, binding }: ForeignAccess): Promise<string | undefined> {
    const { origin } = new URL(url);
    if (credentials !== undefined && !this.decrypt(credentials).origins.includes(origin)) {
      return `The credentials were not registered for ${origin}`;
    }
    return guarded && !(await this.passesGuard(new URL(url), binding))
      ? `${origin} is not an allowed destination`
      : undefined;
  }

  /** @param permit Runs before each request, and throws to stop it. */
  connect(url: string, access: ForeignAccess, delegation: Delegation, permit: () => Promise<void>): PeerSession {
    return new ForeignSession(
      this.foreignTransport(url, access, permit),
      { signal: delegation.signal, memory: delegation.memory, headers: async () => delegation.headers },
      access.streaming,
    );
  }

  /** Gives nothing if there is no JSON at the URL: many sites answer every path with a page. */
  async fetchCard(url: string, trust: Trust): Promise<unknown> {
    const authorizer = this.authorizer(url, trust);
    const presented = await authorizer.headers();
    const reply = await this.sender(trust)({
      url: authorizer.url(url),
      method: 'GET',
      headers: { ...presented, accept: 'application/json', 'a2a-version': '1.0' },
      signal: AbortSignal.timeout(2 * this.settings.CONNECT_TIMEOUT),
      maxBytes: MAX_CARD_BYTES,
    });
    if (reply.status === 200) return readDocument(await reply.text(), this.settings.MAX_JSON_DEPTH);
    const { kind, message } = await httpFailure(reply);
    if (reply.status === 404 || reply.status === 405) return undefined;
    if (reply.status === 401) authorizer.renew(presented);
    throw new PeerError(kind, authorizer.redact(message).slice(0, 200));
  }

  /**
   * Why calls will fail, if they will. A card is mostly public, and proves nothing about credentials, so this asks the
   * endpoint for a task that does not exist.
   */
  async tryOut(url: string, access: ForeignAccess): Promise<string | undefined> {
    const context = { signal: AbortSignal.timeout(this.settings.CONNECT_TIMEOUT), headers: async () => ({}) };
    try {
      await this.foreignTransport(url, access).call('GetTask', { id: randomUUID() }, context);
    } catch (error) {
      if (!(error instanceof PeerError)) throw error;
      const what = access.credentials === undefined ? 'a call with no credentials' : 'its credentials';
      if (error instanceof Unauthenticated || error instanceof Forbidden)
        return `The agent refuses ${what}: ${error.message}`;
      // A 404 may be about the task.
      if (error.kind === 'unreachable' && !(error instanceof Unsupported)) return error.message;
    }
    return undefined;
  }

  /** Gives nothing if the agent cannot be asked just now. */
  async dialectAt(url: string, access: ForeignAccess): Promise<ForeignAccess['dialect']> {
    if (access.protocol !== '0.3' || access.binding !== 'JSONRPC') return 'a2a';
    const authorizer = this.authorizer(url, access);
    const context = { signal: AbortSignal.timeout(this.settings.CONNECT_TIMEOUT), headers: () => authorizer.headers() };
    try {
      return (await this.pythonA2a(url, access, authorizer).isSpoken(context)) ? 'python-a2a' : 'a2a';
    } catch (error) {
      return error instanceof Unsupported ? 'a2a' : undefined;
    }
  }

  private foreignTransport(url: string, access: ForeignAccess, permit?: () => Promise<void>): ForeignTransport {
    const { MAX_JSON_DEPTH, CONNECT_TIMEOUT } = this.settings;
    return new ForeignTransport(
      async () => {
        await permit?.();
        const authorizer = this.authorizer(url, access);
        return { authorizer, transport: await this.transport(url, access, authorizer) };
      },
      { tenant: access.tenant, maxDepth: MAX_JSON_DEPTH, silenceMs: 2 * CONNECT_TIMEOUT },
    );
  }

  private pythonA2a(url: string, access: ForeignAccess, authorizer: Authorizer): PythonA2aTransport {
    return new PythonA2aTransport(url, this.keyedSender(access, authorizer), this.settings.MAX_JSON_DEPTH);
  }

  private keyedSender(trust: Trust, authorizer: Authorizer): Send {
    return (request) => this.sender(trust)({ ...request, url: authorizer.url(request.url) });
  }

  private async transport(url: string, access: ForeignAccess, authorizer: Authorizer): Promise<Transport> {
    const { binding, protocol, dialect } = access;
    if (dialect === 'python-a2a') return this.pythonA2a(url, access, authorizer);
    const send = this.keyedSender(access, authorizer);
    if (protocol === '1.0' && binding !== 'GRPC') {
      return new HttpTransport(binding === 'JSONRPC' ? JSON_RPC : REST, url, send);
    }
    const refusal = binding === 'GRPC' && (await this.refusalOf(url, access));
    if (refusal) throw new PeerError('unreachable', refusal);
    const key = JSON.stringify([url, access]);
    const transport =
      this.sdkTransports.get(key) ??
      import('./sdk-transport.js').then((sdk) => sdk.sdkTransport(url, access, send, memoryBudgetOf(this.settings)));
    this.sdkTransports.set(key, transport);
    return transport;
  }

  /**
   * HTTP is judged again as it connects. grpc-js resolves names itself, so it needs TLS, under which a name that then
   * resolves elsewhere gets no further than a handshake.
   */
  private async passesGuard(url: URL, binding: ForeignAccess['binding']): Promise<boolean> {
    const host = hostOf(url);
    if (isListed(this.settings.PUSH_ALLOW_HOSTS, host, portOf(url))) return true;
    if (!this.settings.PUSH_ALLOW_PUBLIC || (binding === 'GRPC' && url.protocol !== 'https:')) return false;
    const found = await lookup(host, { all: true }).catch(() => []);
    return found.length > 0 && found.every(({ address }) => isPublicAddress(address));
  }

  private sender({ guarded }: Trust): Send {
    const dispatcher = guarded ? this.guarded : this.open;
    return (request) =>
      sendRequest(dispatcher, memoryBudgetOf(this.settings), {
        maxBytes: this.settings.MAX_FOREIGN_RESPONSE_BYTES,
        ...request,
      });
  }

  private authorizer(url: string, trust: Trust): Authorizer {
    const { credentials: encrypted, guarded } = trust;
    if (encrypted === undefined) return new Authorizer(undefined, this.sender(trust));
    const { credentials, origins } = this.decrypt(encrypted);
    const { origin } = new URL(url);
    if (!origins.includes(origin)) throw new PeerError('refused', `The credentials were not registered for ${origin}`);
    const key = JSON.stringify([guarded, credentials]);
    const authorizer = this.authorizers.get(key) ?? new Authorizer(credentials, this.sender(trust));
    this.authorizers.set(key, authorizer);
    return authorizer;
  }

  private decrypt(encrypted: string): BoundCredentials {
    try {
      return JSON.parse(this.secrets.decrypt(encrypted, ENCRYPTED_AS)) as BoundCredentials;
    } catch {
      throw new PeerError('refused', "The agent's credentials cannot be decrypted with this app's AUTH_DATA_KEY");
    }
  }
}
