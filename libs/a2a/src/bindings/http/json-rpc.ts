import { isObject, type ProtocolVersion } from '#protocol';
import type { Method } from '../methods.js';
import { versionMismatch } from '../negotiation.js';
import { Refusal } from '../refusal.js';
import { JSON_RPC_METHODS } from './json-rpc-v03.js';
import type { Envelope } from './messages.js';
import { ROUTES } from './routes.js';

type Id = string | number | null;

/** In 1.0 a method has its operation's name. */
export const METHODS = new Map<string, Method>(ROUTES.map(({ method }) => [method.operation, method]));
const METHODS_OF = { '1.0': METHODS, '0.3': JSON_RPC_METHODS };

/** The JSON-RPC binding's side of one request. */
export class JsonRpcEnvelope implements Envelope {
  readonly binding = 'jsonrpc';
  readonly mediaType = 'application/json';
  private id: Id = null;

  read(body: unknown, negotiate: () => ProtocolVersion) {
    if (body === undefined) throw new Refusal('ParseError', 'The body is empty');
    if (!isObject(body)) throw new Refusal('InvalidRequest', 'Expected one JSON-RPC request; A2A has no batches');
    const { jsonrpc, id = null, method, params } = body;
    if (!isId(id)) throw new Refusal('InvalidRequest', 'id: expected a string or a number');
    this.id = id;
    if (jsonrpc !== '2.0') throw new Refusal('InvalidRequest', 'jsonrpc: expected "2.0"');
    if (typeof method !== 'string') throw new Refusal('InvalidRequest', 'method: expected a string');
    const version = negotiate();
    return { version, method: findMethod(method, version), params: params ?? {} };
  }

  result(result: unknown) {
    return { jsonrpc: '2.0', id: this.id, result };
  }

  error({ codes, message, details }: Refusal) {
    const data = details.length > 0 ? details : undefined;
    return { jsonrpc: '2.0', id: this.id, error: { code: codes.jsonRpc, message, data } };
  }

  status({ codes }: Refusal): number {
    return codes.transport ? codes.http : 200;
  }
}

function isId(id: unknown): id is Id {
  return id === null || typeof id === 'string' || typeof id === 'number';
}

function findMethod(name: string, version: ProtocolVersion): Method {
  const method = METHODS_OF[version].get(name);
  if (method) return method;
  const other = version === '1.0' ? '0.3' : '1.0';
  const problem = METHODS_OF[other].has(name) ? versionMismatch(name, other) : name.slice(0, 64);
  throw new Refusal('MethodNotFound', `Method not found: ${problem}`);
}
