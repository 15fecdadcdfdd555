import { Injectable } from '@nestjs/common';
import { type Credentials, ForeignClient } from '#client';
import { type InstanceEntity, SHARED } from '#persistence';
import { CARD_PATH, FORMER_CARD_PATH } from '#protocol';
import { type ForeignAccess, PeerError, type Profile } from '#registry';
import { parseCard, UnusableCard } from './card.js';
import { chooseEndpoint } from './endpoint.js';
import { verifySignature } from './signature.js';

/** What a registrant says besides the URL. It applies to every later reading of the card too. */
export interface Instructions {
  endpoint?: string;
  binding?: ForeignAccess['binding'];
  cardKey?: string[];
  streaming?: boolean;
}

export interface StoredAccess extends ForeignAccess {
  instructions: Instructions;
}

export interface Reading {
  cardUrl: string;
  url: string;
  profile: Profile;
  access: StoredAccess;
  /** Whether it has credentials, or its card asks for some. */
  secured: boolean;
  /** Why calls will fail, although the card can be used. */
  problem?: string;
}

export function accessOf(instance: InstanceEntity): StoredAccess {
  return JSON.parse(instance.access!) as StoredAccess;
}

/** Learns from a foreign agent's card what it offers and how to call it. Fails with `UnusableCard`. */
@Injectable()
export class CardReader {
  constructor(private readonly client: ForeignClient) {}

  /**
   * Finds the card at a base URL or a card's URL.
   * @param credentials New ones, or encrypted ones, which stay bound to the origins that they were registered for.
   */
  async discover(tenant: string, url: string, instructions: Instructions, credentials?: Credentials | string) {
    const encrypted = typeof credentials === 'object' ? this.client.encrypt(credentials, [url]) : credentials;
    const places = placesFor(url);
    for (const cardUrl of places) {
      const document = await this.fetch(tenant, cardUrl, encrypted);
      if (document !== undefined)
        return this.tried(await this.interpret(tenant, cardUrl, document, instructions, credentials));
    }
    throw new UnusableCard(`There is no agent card at ${places.join(' or ')}`);
  }

  async reread(instance: InstanceEntity): Promise<Reading> {
    const { tenant, cardUrl } = instance;
    const { instructions, credentials, dialect, protocol } = accessOf(instance);
    const document = await this.fetch(tenant, cardUrl, credentials);
    if (document === undefined) throw new UnusableCard(`There is no agent card at ${cardUrl}`);
    const reading = await this.interpret(tenant, cardUrl, document, instructions, credentials);
    const isSame = reading.url === instance.url && reading.access.protocol === protocol;
    return this.tried(reading, isSame ? dialect : undefined);
  }

  /** Adds what only the endpoint can tell. */
  private async tried(reading: Reading, known?: ForeignAccess['dialect']): Promise<Reading> {
    const dialect = known ?? (await this.client.dialectAt(reading.url, reading.access));
    const access = { ...reading.access, dialect };
    const problem = reading.secured ? await this.client.tryOut(reading.url, access) : undefined;
    return { ...reading, access, problem };
  }

  private async fetch(tenant: string, url: string, credentials: string | undefined): Promise<unknown> {
    try {
      return await this.client.fetchCard(url, { guarded: tenant !== SHARED, credentials });
    } catch (error) {
      throw error instanceof PeerError ? new UnusableCard(`Could not read ${url}. ${error.message}`) : error;
    }
  }

  private async interpret(
    tenant: string,
    cardUrl: string,
    document: unknown,
    instructions: Instructions,
    given: Credentials | string | undefined,
  ): Promise<Reading> {
    const card = parseCard(document);
    if (instructions.cardKey) await verifySignature(document, instructions.cardKey);
    const { url, vouched, ...spoken } = chooseEndpoint(card, cardUrl, instructions);
    const credentials =
      typeof given === 'object' ? this.client.encrypt(given, vouched ? [cardUrl, url] : [cardUrl]) : given;
    const guarded = tenant !== SHARED || !vouched;
    const access = {
      ...spoken,
      streaming: instructions.streaming ?? card.streaming,
      guarded,
      credentials,
      instructions,
    };

    const refusal = await this.client.refusalOf(url, access);
    if (refusal) {
      const hint = vouched ? '' : ' The card names that address. If it is right, or to correct it, give `endpoint`.';
      throw new UnusableCard(`${refusal}.${hint}`);
    }
    return { cardUrl, url, profile: card.profile, access, secured: card.secured || credentials !== undefined };
  }
}

function placesFor(given: string): string[] {
  const url = new URL(given);
  url.hash = '';
  if (url.pathname.endsWith('.json')) return [url.href];
  const base = url.origin + url.pathname.replace(/\/$/, '');
  return [base + CARD_PATH + url.search, base + FORMER_CARD_PATH + url.search, url.href];
}
