import { describe, expect, it } from 'vitest';
import { parseCard } from '../src/registry/cards/card.js';
import { chooseEndpoint } from '../src/registry/cards/endpoint.js';
import { verifySignature } from '../src/registry/cards/signature.js';

/** Signed by a2a-sdk 0.3.26 for Python. */
const signed = {
  key: '-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAETbSOgcqFr6T69+LuHrCWwfsMpWmT\ndQJixCqCc8pNLRo6fZfpGtj7pn2LPyM/HT745yycASVbnK7JutBV5uerkQ==\n-----END PUBLIC KEY-----\n',
  card: {
    capabilities: { streaming: false },
    defaultInputModes: ['text'],
    defaultOutputModes: [],
    description: '天气 ☀',
    name: 'Weather',
    preferredTransport: 'JSONRPC',
    protocolVersion: '0.3.0',
    security: [{ b: [] }],
    securitySchemes: { b: { scheme: 'bearer', type: 'http' } },
    signatures: [
      {
        protected: 'eyJhbGciOiJFUzI1NiIsImtpZCI6Im9uZSIsInR5cCI6IkpPU0UifQ',
        signature: '_EqB2NVJir4j6q7HDLmDaWAyxKnqDVbRI_ShzSQp76cqoGcjOUXSWWC59LiTqY-NMihro0PnUtHq2fICgdRG4A',
      },
    ],
    skills: [{ description: '', id: 'forecast', name: 'Forecast', tags: [] }],
    url: 'https://weather.example/',
    version: '1.0.0',
  },
};

describe("a 0.3 card's signature", () => {
  it('is accepted as the Python SDK makes it', async () => {
    await expect(verifySignature(signed.card, [signed.key])).resolves.toBeUndefined();
  });

  it.each([{ url: 'https://elsewhere.example/' }, { preferredTransport: 'GRPC' }, { skills: [] }])(
    'covers %o',
    async (change) => {
      await expect(verifySignature({ ...signed.card, ...change }, [signed.key])).rejects.toThrow('does not match');
    },
  );

  it('is not checked on a card with countless keys that are numbers', async () => {
    const card = { ...signed.card, more: JSON.parse(`[${Array(1001).fill('{"1000":0}').join()}]`) };
    await expect(verifySignature(card, [signed.key])).rejects.toThrow('at most 1000 keys that are numbers');
  });
});

describe('the address in a card at https://agent.example:8443', () => {
  it.each([
    ['JSONRPC', 'https://agent.example:8443/rpc', 'https://agent.example:8443/rpc', true],
    ['JSONRPC', '/rpc', 'https://agent.example:8443/rpc', true],
    ['JSONRPC', 'https://0.0.0.0:8443/', 'https://agent.example:8443/', true],
    ['JSONRPC', 'https://agent.example/rpc', 'https://agent.example/rpc', false],
    ['JSONRPC', 'http://agent.example:8443/', 'http://agent.example:8443/', false],
    ['JSONRPC', 'http://localhost:9000/', 'http://localhost:9000/', false],
    ['GRPC', 'agent.example:50051', 'https://agent.example:50051/', true],
    ['GRPC', 'dns:///agent.example:50051', 'https://agent.example:50051/', true],
    ['GRPC', 'grpc://agent.example:50051', 'http://agent.example:50051/', false],
    ['GRPC', 'other.example:443', 'https://other.example/', false],
  ])('for %s, %s is called at %s, vouched for: %s', (preferredTransport, declared, url, vouched) => {
    const card = parseCard({ ...signed.card, url: declared, preferredTransport });
    expect(chooseEndpoint(card, 'https://agent.example:8443/card.json', {})).toMatchObject({ url, vouched });
  });
});

describe('a card that bends the specification', () => {
  const url = 'https://agent.example/';

  it.each([[[]], [null], [undefined]])('gets one skill from its description when its skills are %j', (skills) => {
    expect(parseCard({ ...signed.card, skills }).profile.skills).toMatchObject([
      { id: 'general', name: 'Weather', description: '天气 ☀' },
    ]);
  });

  it.each([
    [{ protocolBinding: 'JSONRPC' }, 'JSONRPC', '1.0'],
    [{ protocolBinding: 'REST', protocolVersion: '1.0' }, 'HTTP+JSON', '1.0'],
    [{ protocolBinding: 'http_json', protocolVersion: '' }, 'HTTP+JSON', '1.0'],
    [{ protocol_binding: 'json-rpc', protocol_version: '0.3' }, 'JSONRPC', '0.3'],
    [{ transport: 'gRPC' }, 'GRPC', '1.0'],
    [{}, 'JSONRPC', '1.0'],
  ])('has the interface %j read as %s %s', (declared, binding, protocol) => {
    const card = parseCard({ ...signed.card, capabilities: null, supportedInterfaces: [{ url, ...declared }] });
    expect(card.interfaces).toEqual([{ url, binding, protocol }]);
  });
});
