import type { ProtocolVersion } from '#protocol';
import type { Method } from '../methods.js';
import type { MessageCodec } from './codec.js';

export interface GrpcService {
  /** With its package. */
  name: string;
  version: ProtocolVersion;
  rpcs: Record<string, [method: Method, request: MessageCodec, response: MessageCodec]>;
}
