import { Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Settings } from '#config';
import { type Certificate, Database, Refreshed, TrustRepository, type TrustRows } from '#persistence';
import { type Caller, NETWORK } from '../caller.js';
import { Keyring } from '../keys/keyring.js';
import { PublicKey, type Purpose } from '../keys/signing-key.js';
import { type Enrolment, isCertified } from './enrolment.js';

export const TRUST_CHANNEL = 'rookery_trust';

/** An app's key if it has an enrolment, and otherwise a key of the built-in issuer. */
export interface TrustedKey {
  key: PublicKey;
  enrolment?: Enrolment;
}

export interface Trust {
  keys: ReadonlyMap<string, TrustedKey>;
  enrolments: ReadonlyMap<string, Enrolment>;
  revokedClients: ReadonlySet<string>;
}

/** Whom the network trusts now. It is a copy, so calls go on while the database or the orchestrator is away. */
@Injectable()
export class TrustStore implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(TrustStore.name);
  private readonly copy: Refreshed<TrustRows, Trust>;
  private readonly initial: Trust;

  constructor(
    private readonly keyring: Keyring,
    private readonly database: Database,
    repository: TrustRepository,
    settings: Settings,
  ) {
    this.initial = this.build({ signingKeys: [], enrolments: [], revokedClients: [] });
    this.copy = new Refreshed({
      name: 'Keys and enrolments',
      load: () => repository.read(),
      build: (rows) => this.build(rows),
      listen: (onChange) => database.listen(TRUST_CHANNEL, onChange),
      everyMs: settings.AUTH_REFRESH,
      spacingMs: 100,
    });
  }

  async onModuleInit(): Promise<void> {
    await this.copy.start();
  }

  onApplicationShutdown(): void {
    void this.copy.stop();
  }

  /** The same object until something changes. */
  get current(): Trust {
    return this.copy.current ?? this.initial;
  }

  /** Whether the copy may be out of date, so that an unknown key proves nothing. */
  get failing(): boolean {
    return this.copy.failing;
  }

  /** For work that starts in a user's name without a token. Of other issuers' users, the network knows nothing. */
  hasRevoked({ issuer, subject }: Pick<Caller, 'issuer' | 'subject'>): boolean {
    return issuer === NETWORK && this.current.revokedClients.has(subject);
  }

  async refresh(): Promise<Trust> {
    await this.copy.refresh();
    return this.current;
  }

  /** Commits a change of keys, enrolments or clients, and announces it. */
  async change<Result>(work: (transaction: EntityManager) => Promise<Result>): Promise<Result> {
    const result = await this.database.dataSource.transaction(work);
    await this.announceChange();
    return result;
  }

  /** Follows a committed change: this replica knows it on return, and the others a moment later. */
  async announceChange(): Promise<void> {
    await Promise.all([this.database.notify(TRUST_CHANNEL), this.copy.refresh()]);
  }

  private build(rows: TrustRows): Trust {
    const enrolments = this.certified<Enrolment>('enrolment', rows.enrolments);
    const trusted = (texts: string[], enrolment?: Enrolment) =>
      texts.flatMap((text) => PublicKey.parse(text) ?? []).map((key) => ({ key, enrolment }));
    const keys: TrustedKey[] = [
      ...enrolments.flatMap((enrolment) => trusted(enrolment.keys, enrolment)),
      ...trusted(this.certified<string>('signing-key', rows.signingKeys)),
      ...this.keyring.anchors.map((key) => ({ key })),
    ];
    return {
      keys: new Map(keys.map((entry) => [entry.key.id, entry])),
      enrolments: new Map(enrolments.map((enrolment) => [enrolment.name, enrolment])),
      revokedClients: new Set(rows.revokedClients),
    };
  }

  private certified<Content>(purpose: Purpose, rows: Certificate[]): Content[] {
    const valid = rows.filter((row) => isCertified(this.keyring.anchors, purpose, row));
    const ignored = rows.length - valid.length;
    if (ignored > 0) this.logger.warn(`Ignoring ${ignored} ${purpose} row(s) that no key in AUTH_TRUSTED_KEYS signed`);
    return valid.map(({ statement }) => JSON.parse(statement) as Content);
  }
}
