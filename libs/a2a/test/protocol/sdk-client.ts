import { randomUUID } from 'node:crypto';
import { SendMessageRequest, type Task } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { GrpcTransportFactory } from '@a2a-js/sdk/client/grpc';

export interface Wire {
  binding: 'JSONRPC' | 'HTTP+JSON' | 'GRPC';
  version: '1.0' | '0.3';
}

export const WIRES = (['1.0', '0.3'] as const).flatMap((version) =>
  (['JSONRPC', 'HTTP+JSON', 'GRPC'] as const).map((binding): Wire => ({ binding, version })),
);

const legacyCompat = { enabled: true };

/** The official client, held to one of the interfaces that the agent's card lists, or to gRPC on the next port. */
export async function sdkClient(agentUrl: string, { binding, version }: Wire, token?: string): Promise<Client> {
  const card = await new DefaultAgentCardResolver().resolve(`${agentUrl}/`);
  const { hostname, port, pathname } = new URL(agentUrl);
  const tenant = version === '1.0' ? pathname.split('/').at(-1)! : '';
  const grpc = { url: `${hostname}:${Number(port) + 1}`, protocolBinding: 'GRPC', protocolVersion: version, tenant };
  const supportedInterfaces = [...card.supportedInterfaces, grpc].filter(
    (offer) => offer.protocolBinding === binding && offer.protocolVersion === version,
  );
  const factory = new ClientFactory({
    transports: [JsonRpcTransportFactory, RestTransportFactory, GrpcTransportFactory].map(
      (Transport) => new Transport({ legacyCompat }),
    ),
    clientConfig: {
      interceptors: [
        {
          before: async (call) => {
            const serviceParameters = {
              ...call.options?.serviceParameters,
              ...(token && { authorization: `Bearer ${token}` }),
            };
            call.options = { ...call.options, serviceParameters };
          },
          after: async () => {},
        },
      ],
    },
  });
  return factory.createFromAgentCard({ ...card, supportedInterfaces });
}

export function messageFor(skill: string, fields: object = {}) {
  return { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'hello' }], metadata: { skill }, ...fields };
}

export function requestFor(skill: string, fields: object = {}, configuration: object = {}): SendMessageRequest {
  return SendMessageRequest.fromJSON({ message: messageFor(skill, fields), configuration });
}

export async function send(client: Client, ...request: Parameters<typeof requestFor>): Promise<Task> {
  return (await client.sendMessage(requestFor(...request))) as Task;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
