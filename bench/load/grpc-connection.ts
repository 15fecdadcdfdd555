import { type ClientHttp2Session, connect } from 'node:http2';

/** A flag for compression, then the length. */
const PREFIX_BYTES = 5;

/** Unary gRPC on bare HTTP/2: the grpc-js client would use as much of the machine as the server under test. */
export class GrpcConnection {
  private readonly session: ClientHttp2Session;

  constructor(origin: string) {
    this.session = connect(origin, { maxSessionMemory: 1000 });
  }

  /** `rest` is more of the message, which is sent without being copied. */
  call(path: string, headers: Record<string, string>, message: Buffer, rest?: Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const prefix = Buffer.alloc(PREFIX_BYTES);
      prefix.writeUInt32BE(message.length + (rest?.length ?? 0), 1);
      const chunks: Buffer[] = [];
      const outcome: Record<string, unknown> = {};
      const stream = this.session
        .request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers', ...headers })
        .on('response', (received) => Object.assign(outcome, received))
        .on('trailers', (received) => Object.assign(outcome, received))
        .on('data', (chunk: Buffer) => chunks.push(chunk))
        .on('error', reject)
        .on('end', () => {
          if (outcome['grpc-status'] === '0') resolve(Buffer.concat(chunks).subarray(PREFIX_BYTES));
          else reject(new Error(`${path} answered ${JSON.stringify(outcome)}`));
        });
      const first = Buffer.concat([prefix, message]);
      if (rest) stream.write(first);
      stream.end(rest ?? first);
    });
  }

  async close(): Promise<void> {
    this.session.destroy();
  }
}
