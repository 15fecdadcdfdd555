import { Injectable, NotFoundException, type OnModuleInit } from '@nestjs/common';
import type { Client, CreatedClient, Page } from '#api';
import { AuditLog } from '#audit';
import {
  type Caller,
  DEFAULT_TENANT,
  Forbidden,
  generateClientId,
  generateSecret,
  hasScope,
  NETWORK,
  platformCaller,
  TrustStore,
} from '#auth';
import { Settings } from '#config';
import { type ClientEntity, ClientRepository, Database } from '#persistence';
import { pageOf } from '../api/page.js';
import { clientId, type ClientQuery, type NewClient } from './clients.schemas.js';
import { RootKey } from './root-key.js';
import { tenantFor } from './tenancy.js';

type Grant = Pick<ClientEntity, 'id' | 'name' | 'tenant' | 'scopes'>;

@Injectable()
export class ClientsService implements OnModuleInit {
  constructor(
    private readonly clients: ClientRepository,
    private readonly root: RootKey,
    private readonly trust: TrustStore,
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /** A client that exists is left alone, so a restart does not undo its revocation. */
  async onModuleInit(): Promise<void> {
    const [id, secret] = this.settings.AUTH_OPERATOR_CLIENT?.split(':') ?? [];
    if (!id || !secret) return;
    const grant = { id, name: 'operator', tenant: DEFAULT_TENANT, scopes: ['*'] };
    await this.store(platformCaller('configuration'), grant, secret);
  }

  async list(caller: Caller, { tenant, cursor, limit }: ClientQuery): Promise<Page<Client>> {
    const rows = await this.clients.list({ tenant: tenantFor(caller, tenant), cursor }, limit + 1);
    return pageOf(rows.map(describe), limit, ({ id }) => id);
  }

  async create(caller: Caller, { name, ...asked }: NewClient): Promise<CreatedClient> {
    const scopes = [...new Set(asked.scopes)];
    const tenant = tenantFor(caller, asked.tenant) ?? caller.tenant;
    const unheld = scopes.filter((scope) => scope !== 'a2a' && !hasScope(caller, scope));
    if (unheld.length > 0 && !hasScope(caller, 'operator')) {
      throw new Forbidden(`Missing scope: ${unheld.join(', ')}. An admin can grant only what it holds`, unheld);
    }
    const secret = generateSecret();
    const client = await this.store(caller, { id: generateClientId(), name, tenant, scopes }, secret);
    return { ...describe(client), secret };
  }

  async revoke(caller: Caller, id: string): Promise<void> {
    const client = await this.clients.find(id);
    if (!client || (tenantFor(caller) ?? client.tenant) !== client.tenant) {
      throw new NotFoundException(`There is no client ${id}`);
    }
    if (hasScope(callerFor(client), 'operator') && !hasScope(caller, 'operator')) {
      throw new Forbidden("Missing scope: operator, which is needed to revoke an operator's client", ['operator']);
    }
    await this.trust.change(async (transaction) => {
      if (!(await this.clients.revoke(id, transaction))) return;
      await this.audit.record({ action: 'client.revoked', caller, tenant: client.tenant, detail: { id } }, transaction);
    });
  }

  /** The client as a caller with all of its scopes, if these are a live client's credentials. */
  async authenticate(id: string, secret: string): Promise<Caller | undefined> {
    const client = clientId.safeParse(id).success ? await this.clients.find(id) : null;
    if (!client || client.revokedAt || !this.root.matches(client, secret)) return undefined;
    // The secret is at hand only now, so this is when its hash can follow a rotation of the root key.
    const hash = this.root.hash(client, secret);
    if (hash !== client.secretHash) await this.clients.rehash(id, hash);
    return callerFor(client);
  }

  private async store(caller: Caller, grant: Grant, secret: string): Promise<ClientEntity> {
    const client = { ...grant, secretHash: this.root.hash(grant, secret), createdAt: new Date(), revokedAt: null };
    await this.database.dataSource.transaction(async (transaction) => {
      if (!(await this.clients.insert(client, transaction))) return;
      await this.audit.record({ action: 'client.created', caller, tenant: grant.tenant, detail: grant }, transaction);
    });
    return client;
  }
}

function callerFor({ id, tenant, scopes }: ClientEntity): Caller {
  return { tenant, issuer: NETWORK, subject: id, scopes, actors: [] };
}

function describe({ id, name, tenant, scopes, createdAt, revokedAt }: ClientEntity): Client {
  return { id, name, tenant, scopes, createdAt: createdAt.toISOString(), revokedAt: revokedAt?.toISOString() ?? null };
}
