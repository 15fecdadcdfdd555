import { Client, credentials, Metadata, type ServiceError } from '@grpc/grpc-js';
import type { TestNetwork } from '#testing';
import type { Message, Part } from '../../../protocol/src/model.js';
import { RPCS } from '../../src/bindings/grpc/server.js';
import { writeMessage } from '../../src/v03/model.js';
import { writeProtoEvent } from '../../src/v03/proto-model.js';
import type { Wire } from './sdk-client.js';

export interface RawAnswer {
  /** In the wire's own form. */
  task?: { id: string; history: { metadata?: unknown }[]; artifacts: { parts: unknown[] }[] };
  error?: { code: number; message: string };
}

/** A 1.0 message in the wire's own form. */
export function onWire({ binding, version }: Wire, message: object): Record<string, unknown> {
  if (version === '1.0') return { ...message };
  if (binding === 'JSONRPC') return writeMessage(message as Message);
  return writeProtoEvent({ message: message as Message }).message ?? {};
}

export function partsField({ binding, version }: Wire): string {
  return version === '0.3' && binding !== 'JSONRPC' ? 'content' : 'parts';
}

export function partsOnWire(wire: Wire, parts: Part[]): unknown {
  return JSON.parse(JSON.stringify(onWire(wire, { parts })[partsField(wire)]));
}

/** Sends what the official client would drop or refuse. A message that is a string or a buffer is sent as it is. */
export class RawClient {
  private readonly grpc: Client;

  constructor(
    private readonly network: TestNetwork,
    private readonly token: string,
  ) {
    const address = `127.0.0.1:${Number(new URL(network.url).port) + 1}`;
    this.grpc = new Client(address, credentials.createInsecure(), { 'grpc.max_receive_message_length': -1 });
  }

  async send(wire: Wire, message: object | string): Promise<RawAnswer> {
    if (wire.binding === 'GRPC') return this.sendGrpc(wire, message);
    const isCurrent = wire.version === '1.0';
    const params = `{"message":${typeof message === 'string' ? message : JSON.stringify(message)}}`;
    if (wire.binding === 'HTTP+JSON') {
      const response = await this.post(isCurrent ? '/message:send' : '/v1/message:send', params, wire);
      const body = (await response.json()) as RawAnswer & { code: number; message: string };
      return response.ok || isCurrent ? body : { error: body };
    }
    const request = `{"jsonrpc":"2.0","id":7,"method":"${isCurrent ? 'SendMessage' : 'message/send'}","params":${params}}`;
    const { result, error } = (await (await this.post('', request, wire)).json()) as RawAnswer & { result?: RawAnswer };
    return { error, task: isCurrent ? result?.task : (result as RawAnswer['task']) };
  }

  post(path: string, body: RequestInit['body'], { version }: Pick<Wire, 'version'> = { version: '1.0' }, headers = {}) {
    return fetch(`${this.network.url}/agents/mirror${path}`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${this.token}`,
        'content-type': 'application/json',
        'a2a-version': version,
        ...headers,
      },
      body,
      duplex: 'half',
    });
  }

  close(): void {
    this.grpc.close();
  }

  private sendGrpc({ version }: Wire, message: object | string): Promise<RawAnswer> {
    const rpc = RPCS.find(({ service, name }) => service.version === version && name === 'SendMessage')!;
    return new Promise((resolve) => {
      this.grpc.makeUnaryRequest(
        `/${rpc.service.name}/${rpc.name}`,
        () => (Buffer.isBuffer(message) ? message : rpc.request.encode({ message })),
        (bytes) => rpc.response.decode(bytes, Infinity) as RawAnswer,
        {},
        Metadata.fromHttp2Headers({ authorization: `Bearer ${this.token}` }),
        (error: ServiceError | null, answer) =>
          resolve(answer ?? { error: { code: error!.code, message: error!.details } }),
      );
    });
  }
}
