import { z } from 'zod';
import { protoMessage } from '#protocol';
import { type ForeignAccess, type Profile, profileOf, profileSchema } from '#registry';

/** Says why a card cannot be used, in words for whoever registers it. */
export class UnusableCard extends Error {}

export interface CardInterface extends Pick<ForeignAccess, 'binding' | 'protocol' | 'tenant'> {
  /** As the card has it. */
  url: string;
}

export interface ForeignCard {
  profile: Profile;
  streaming: boolean;
  /** Whether it names a way to authenticate. */
  secured: boolean;
  /** Those that Rookery speaks, best first. */
  interfaces: [CardInterface, ...CardInterface[]];
}

const text = z.string().default('');
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

/** What Rookery reads of a card, in the layouts of both 1.0 and 0.3. */
const cardSchema = protoMessage({
  name: z.string(),
  description: text,
  version: z
    .union([z.string(), z.number()])
    .default('')
    .transform((version) => String(version).trim() || '0.0.0'),
  capabilities: protoMessage({
    streaming: z.boolean().default(false),
    extensions: listOf(protoMessage({ uri: text, params: z.unknown().optional() })),
  }).prefault({}),
  skills: listOf(
    protoMessage({
      id: z.string(),
      name: text,
      description: text,
      tags: listOf(z.string()),
      examples: listOf(z.string()),
    }),
  ),
  supportedInterfaces: listOf(
    protoMessage({ url: text, protocolBinding: text, transport: text, protocolVersion: text, tenant: text }),
  ),
  securitySchemes: z.unknown().optional(),
  url: text,
  protocolVersion: text,
  preferredTransport: text,
  additionalInterfaces: listOf(protoMessage({ url: text, transport: text })),
});

type Card = z.output<typeof cardSchema>;

/** The id of the one skill of an agent whose card lists none. */
const GENERAL_SKILL = 'general';

export const BINDINGS = ['JSONRPC', 'HTTP+JSON', 'GRPC'] as const;

export function parseCard(document: unknown): ForeignCard {
  const card = validated(cardSchema, document);
  const { skills, ...profile } = validated(profileSchema, profileOf({ ...card, skills: skillsOf(card) }));
  return {
    // Its scopes are another network's, and what is safe to repeat is for an administrator to say.
    profile: { ...profile, skills: skills.map((skill) => ({ ...skill, effects: 'unknown', scopes: [] })) },
    streaming: card.capabilities.streaming,
    secured: Object.keys(card.securitySchemes ?? {}).length > 0,
    interfaces: usableInterfaces(card),
  };
}

/** An agent that lists no skills does what its description says. */
function skillsOf({ name, description, skills }: Card): Card['skills'] {
  if (skills.length > 0) return skills;
  return [{ id: GENERAL_SKILL, name, description: description || name, tags: [], examples: [] }];
}

function validated<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new UnusableCard(`This is not a valid agent card: ${z.core.toDotPath(path) || 'the document'}: ${message}`);
}

function declaredInterfaces(card: Card) {
  if (card.supportedInterfaces.length > 0) {
    // Only 1.0 has this list. The card's own `protocolVersion` is for 0.3's clients, and says nothing of it.
    return card.supportedInterfaces.map(({ transport, ...declared }) => ({
      ...declared,
      protocolBinding: declared.protocolBinding || transport || 'JSONRPC',
      protocolVersion: declared.protocolVersion || '1.0',
    }));
  }
  if (!card.url) throw new UnusableCard('The card gives no address: it has neither supportedInterfaces nor url');
  // The drafts before 0.3 had neither field. Some 0.3 servers leave the version blank.
  const protocolVersion = card.protocolVersion || (card.preferredTransport && '0.3');
  const primary = { url: card.url, transport: card.preferredTransport || 'JSONRPC' };
  return [primary, ...card.additionalInterfaces].map(({ url, transport }) => ({
    url,
    protocolBinding: transport,
    protocolVersion,
    tenant: '',
  }));
}

function usableInterfaces(card: Card): ForeignCard['interfaces'] {
  const declared = declaredInterfaces(card);
  const usable = declared.flatMap(({ url, protocolBinding, protocolVersion, tenant }): CardInterface[] => {
    const binding = bindingOf(protocolBinding);
    const protocol = protocolOf(protocolVersion);
    return binding && protocol ? [{ url, binding, protocol, tenant: tenant || undefined }] : [];
  });
  // The card's own order decides, but 1.0 and then JSON carry content with the least conversion.
  const cost = ({ protocol, binding }: CardInterface) => (protocol === '1.0' ? 0 : 2) + (binding === 'GRPC' ? 1 : 0);
  const [best, ...others] = usable.toSorted((a, b) => cost(a) - cost(b));
  if (best) return [best, ...others];

  const { protocolBinding, protocolVersion } = declared[0]!;
  if (protocolOf(protocolVersion)) {
    throw new UnusableCard(`The agent's binding, ${protocolBinding.slice(0, 100)}, is none of ${BINDINGS.join(', ')}`);
  }
  const stated = protocolVersion.slice(0, 20) || 'its card names no protocolVersion';
  const what = /^(0\.[0-2](\.|$)|$)/.test(protocolVersion) ? 'an older draft' : 'an unknown version';
  throw new UnusableCard(`The agent speaks ${what} of the A2A protocol (${stated}). Rookery speaks 1.0 and 0.3`);
}

/** Case and punctuation vary, and the specification itself also calls HTTP+JSON "REST". */
function bindingOf(written: string): CardInterface['binding'] | undefined {
  const letters = (name: string) => name.toUpperCase().replace(/[^A-Z]/g, '');
  const name = letters(written).replace(/^(HTTP|HTTPJSON)?REST$/, 'HTTPJSON');
  return BINDINGS.find((known) => letters(known) === name);
}

function protocolOf(version: string): CardInterface['protocol'] | undefined {
  if (/^v?1(\.|$)/.test(version)) return '1.0';
  return /^v?0\.3(\.|$)/.test(version) ? '0.3' : undefined;
}
