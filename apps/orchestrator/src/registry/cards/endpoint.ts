import { webUrl } from '#client';
import { type CardInterface, type ForeignCard, UnusableCard } from './card.js';

export interface Endpoint extends CardInterface {
  /** Whether the address is one that the registrant gave, as opposed to one that only the card names. */
  vouched: boolean;
}

const THIS_MACHINE = new Set(['localhost', '127.0.0.1', '[::1]', '0.0.0.0', '[::]']);

/** Picks the interface to call, preferring one at the origin that was registered. */
export function chooseEndpoint(
  { interfaces }: ForeignCard,
  cardUrl: string,
  given: { endpoint?: string; binding?: CardInterface['binding'] },
): Endpoint {
  const card = new URL(cardUrl);
  const [first, ...others] = interfaces.filter(({ binding }) => binding === (given.binding ?? binding));
  if (!first) throw new UnusableCard(`The card lists no ${given.binding} interface`);
  if (given.endpoint) {
    const url = absolute({ ...first, url: given.endpoint }, card);
    if (!url) throw new UnusableCard('endpoint: expected an http:// or https:// URL, or host:port for gRPC');
    return { ...first, url: url.href, vouched: true };
  }
  const endpoints = [first, ...others].flatMap((declared): Endpoint[] => {
    const url = absolute(declared, card);
    if (!url) return [];
    // Such a card means "here", which is wherever it was found.
    if (THIS_MACHINE.has(url.hostname) && (url.port === card.port || declared.binding === 'GRPC')) {
      url.hostname = card.hostname;
    }
    return [{ ...declared, url: url.href, vouched: isRegistered(url, declared, card) }];
  });
  const endpoint = endpoints.find(({ vouched }) => vouched) ?? endpoints[0];
  if (!endpoint)
    throw new UnusableCard("The card's address is not an http:// or https:// URL. Give the right `endpoint`");
  return endpoint;
}

/** gRPC seldom shares a port with the card, so for it the host suffices, unless TLS would be lost. */
function isRegistered(url: URL, { binding }: CardInterface, card: URL): boolean {
  if (binding !== 'GRPC') return url.origin === card.origin;
  return url.hostname === card.hostname && (url.protocol === 'https:' || card.protocol === 'http:');
}

function absolute({ url, binding }: CardInterface, card: URL): URL | undefined {
  const written = url.trim();
  const spelled =
    binding === 'GRPC' ? grpcAsHttp(written, card) : written.startsWith('/') ? card.origin + written : written;
  const { data } = webUrl.safeParse(spelled);
  return data === undefined ? undefined : new URL(data);
}

/** A bare `host:port` is taken to be as secure as its card. */
function grpcAsHttp(target: string, card: URL): string {
  const address = target.replace(/^dns:\/*/, '').replace(/^grpc(s?):\/\//, 'http$1://');
  if (address.includes('://')) return address;
  return `${address.endsWith(':443') ? 'https:' : card.protocol}//${address}`;
}
