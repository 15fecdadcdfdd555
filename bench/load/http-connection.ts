import { Client } from 'undici';

/** A 429 or 503. There is only one, so that a flood of them costs the load no stack traces. */
export const TURNED_AWAY = new Error('The server answered 429 or 503');

/** One kept-alive connection. It uses undici's lowest layer, since the load shares its cores with the servers. */
export class HttpConnection {
  private constructor(private readonly client: Client) {}

  /** Resolves once the server has accepted it. A busy Node accepts few, and the rest would be no load at all. */
  static async open(origin: string): Promise<HttpConnection> {
    const client = new Client(origin);
    await (await client.request({ method: 'GET', path: '/health/live' })).body.dump();
    return new HttpConnection(client);
  }

  /** Gives the body of a 200 response, and rejects any other. */
  post(path: string, headers: Record<string, string>, body: object): Promise<string> {
    return this.request('POST', path, { 'content-type': 'application/json', ...headers }, JSON.stringify(body));
  }

  get(path: string, headers: Record<string, string>): Promise<string> {
    return this.request('GET', path, headers);
  }

  close(): Promise<void> {
    return this.client.destroy();
  }

  private request(method: string, path: string, headers: Record<string, string>, body?: string): Promise<string> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      this.client.dispatch(
        { method, path, headers, body },
        {
          onRequestStart: () => {},
          onResponseStart: (_, statusCode) => (status = statusCode),
          onResponseData: (_, chunk) => chunks.push(chunk),
          onResponseError: (_, error) => reject(error),
          onResponseEnd: () => {
            const text = Buffer.concat(chunks).toString();
            if (status === 200) resolve(text);
            else if (status === 429 || status === 503) reject(TURNED_AWAY);
            else reject(new Error(`${path} answered ${status}: ${text}`));
          },
        },
      );
    });
  }
}
