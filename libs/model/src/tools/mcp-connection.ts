import type { CallToolResult, Client, Transport } from '@modelcontextprotocol/client';
import { Logger } from '@nestjs/common';
import { observeTool } from '../calls/observation.js';
import type { Tool, ToolResult } from './tools.js';

/** A program to talk to over stdio, or a Streamable HTTP endpoint: an entry of the usual `mcpServers` file. */
export type McpAddress =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> };

export interface McpTool extends Tool {
  /** The name that its server gave it, and whether the server says that it changes nothing. */
  readonly mcpName: string;
  readonly readOnly: boolean;
}

const CONNECT_TIMEOUT_MS = 30_000;

/**
 * The tools of one MCP server. It connects on first use, and again after the connection is lost. As a Nest provider
 * it closes with the app.
 */
export class McpConnection {
  private readonly logger = new Logger(McpConnection.name);
  private readonly closing = new AbortController();
  private client?: Promise<Client>;

  constructor(
    readonly name: string,
    private readonly address: McpAddress,
    private readonly timeoutMs = 60_000,
  ) {}

  /** Calls a tool, once. A refusal and an outage both give a `failed` result; only an abort throws. */
  async call<Data = unknown>(tool: string, input: object, signal?: AbortSignal): Promise<ToolResult<Data>> {
    const result = await this.request(signal, (client) =>
      client.callTool({ name: tool, arguments: { ...input } }, { signal, timeout: this.timeoutMs }),
    );
    if (typeof result === 'string') return { failed: true, text: result };
    return { text: textOf(result), data: result.structuredContent as Data, failed: result.isError };
  }

  /** Its tools for a model, each named `SERVER_TOOL`; `undefined` while the server is down. */
  async tools(signal?: AbortSignal): Promise<McpTool[] | undefined> {
    const listed = await this.request(signal, (client) => client.listTools({}, { signal, timeout: this.timeoutMs }));
    if (typeof listed === 'string') return undefined;
    return listed.tools.map(({ name, description, inputSchema, annotations }) => ({
      name: `${this.name}_${name}`.replace(/[^\w-]/g, '_').slice(-64),
      description: description ?? name,
      parameters: inputSchema,
      mcpName: name,
      readOnly: annotations?.readOnlyHint === true,
      run: (input, task, key) =>
        task.step(key, () =>
          observeTool(name, () => this.call(name, input as object, task.signal)),
        ) as Promise<ToolResult>,
    }));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.disconnect(this.client);
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }

  /** Gives the server's answer, or the reason why there is none. */
  private async request<Answer extends object>(
    signal: AbortSignal | undefined,
    send: (client: Client) => Promise<Answer>,
  ): Promise<Answer | string> {
    const { ProtocolError, SdkError, SdkErrorCode } = await import('@modelcontextprotocol/client');
    const client = (this.client ??= this.connect());
    try {
      return await send(await client);
    } catch (error) {
      signal?.throwIfAborted();
      const connected = await client.then(Boolean, () => false);
      if (connected && error instanceof ProtocolError) return error.message;
      if (connected && error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
        return `The MCP server ${this.name} did not answer within ${this.timeoutMs / 1000} s`;
      }
      this.logger.warn(`The MCP server ${this.name} is unavailable: ${(error as Error).message}`);
      await this.disconnect(client);
      return `The MCP server ${this.name} is unavailable`;
    }
  }

  private async connect(): Promise<Client> {
    const { Client } = await import('@modelcontextprotocol/client');
    const transport = await transportTo(this.address);
    this.closing.signal.throwIfAborted();
    // Over stdio, negotiating would start the server twice.
    const mode = 'url' in this.address ? 'auto' : 'legacy';
    const client = new Client({ name: 'rookery', version: '1.0.0' }, { versionNegotiation: { mode } });
    await client.connect(transport, { signal: this.closing.signal, timeout: CONNECT_TIMEOUT_MS });
    const current = this.client;
    client.onclose = () => this.forget(current);
    return client;
  }

  private async disconnect(client: Promise<Client> | undefined): Promise<void> {
    this.forget(client);
    await client?.then((open) => open.close()).catch(() => undefined);
  }

  private forget(client: Promise<Client> | undefined): void {
    if (this.client === client) this.client = undefined;
  }
}

async function transportTo(address: McpAddress): Promise<Transport> {
  if ('url' in address) {
    const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    return new StreamableHTTPClientTransport(new URL(address.url), { requestInit: { headers: address.headers } });
  }
  // The program gets `env` and a few harmless variables such as PATH, and none of this app's secrets.
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  return new StdioClientTransport(address);
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const texts = content.flatMap((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
    return part.type === 'resource' && 'text' in part.resource ? part.resource.text : [];
  });
  return texts.join('\n') || (structuredContent === undefined ? '' : JSON.stringify(structuredContent));
}
