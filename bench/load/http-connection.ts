import { Client } from 'undici';

/** One kept-alive connection. It uses undici's lowest layer, since the load shares its cores with the servers. */
export class HttpConnection {
  private readonly client: Client;

  constructor(origin: string) {
    this.client = new Client(origin);
  }

  /** Gives the body of a 200 response, and rejects any other. */
  post(path: string, headers: Record<string, string>, body: object): Promise<string> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      this.client.dispatch(
        {
          method: 'POST',
          path,
          headers: { 'content-type': 'application/json', ...headers },
          body: JSON.stringify(body),
        },
        {
          onRequestStart: () => {},
          onResponseStart: (_, statusCode) => (status = statusCode),
          onResponseData: (_, chunk) => chunks.push(chunk),
          onResponseError: (_, error) => reject(error),
          onResponseEnd: () => {
            const text = Buffer.concat(chunks).toString();
            if (status === 200) resolve(text);
            else reject(new Error(`${path} answered ${status}: ${text}`));
          },
        },
      );
    });
  }

  close(): Promise<void> {
    return this.client.destroy();
  }
}
