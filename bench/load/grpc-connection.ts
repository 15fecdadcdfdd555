import { type ClientHttp2Session, connect } from 'node:http2';

/** A flag for compression, then the length. */
const PREFIX_BYTES = 5;

/** Unary gRPC on bare HTTP/2: the grpc-js client would use as much of the machine as the server under test. */
export class GrpcConnection {
  private readonly session: ClientHttp2Session;

  constructor(origin: string) {
    this.session = connect(origin, { maxSessionMemory: 1000 });
  }

  call(path: string, headers: Record<string, string>, message: Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const prefix = Buffer.alloc(PREFIX_BYTES);
      prefix.writeUInt32BE(message.length, 1);
      const chunks: Buffer[] = [];
      const outcome: Record<string, unknown> = {};
      this.session
        .request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers', ...headers })
        .on('response', (received) => Object.assign(outcome, received))
        .on('trailers', (received) => Object.assign(outcome, received))
        .on('data', (chunk: Buffer) => chunks.push(chunk))
        .on('error', reject)
        .on('end', () => {
          if (outcome['grpc-status'] === '0') resolve(Buffer.concat(chunks).subarray(PREFIX_BYTES));
          else reject(new Error(`${path} answered ${JSON.stringify(outcome)}`));
        })
        .end(Buffer.concat([prefix, message]));
    });
  }

  async close(): Promise<void> {
    this.session.destroy();
  }
}
