import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually } from 'rookery/testing';

// oxlint-disable-next-line typescript/no-explicit-any -- today's types do not describe another version's answers
export type Json = any;

const START = { timeoutMs: 60_000, everyMs: 250 };

/** One version of Rookery in a user's project, reached only as a user reaches it: by its CLI, its exports and HTTP. */
export class Installation {
  readonly url: string;
  private readonly agentUrl: string;
  private readonly project: string;
  private readonly cli: string;
  private readonly env: NodeJS.ProcessEnv;
  private readonly processes: ChildProcess[] = [];
  private token = '';

  /** Both sides share `folder`, and the 103 ports from `port`. */
  constructor(
    side: 'released' | 'current',
    packageRoot: string,
    private readonly folder: string,
    private readonly port: number,
  ) {
    this.url = `http://127.0.0.1:${port}`;
    this.agentUrl = `http://127.0.0.1:${port + 100}`;
    this.project = join(folder, side);
    mkdirSync(join(this.project, 'node_modules'), { recursive: true });
    symlinkSync(packageRoot, join(this.project, 'node_modules/rookery'));
    copyFileSync(join(import.meta.dirname, 'payments.js'), join(this.project, 'payments.mjs'));
    this.cli = join(packageRoot, JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).bin.rookery);
    this.env = {
      PATH: process.env.PATH,
      ROOKERY_HOME: join(folder, 'home'),
      LEDGER: join(folder, 'ledger'),
      SIDE: side,
      LEASE: '5s',
      LOG_LEVEL: side === 'released' ? 'silent' : 'error',
      PUSH_ALLOW_HOSTS: '127.0.0.1',
      PUSH_ALLOW_PUBLIC: 'false',
    };
  }

  async start(): Promise<void> {
    this.spawn([this.cli, 'up', '--port', String(this.port), '--apps', 'ticket']);
    await eventually(async () => (await fetch(`${this.url}/health/ready`)).ok, START);
    await eventually(() => existsSync(join(this.folder, 'home/network.json')), START);
    this.token = await this.rookery('token');
    this.spawn(['payments.mjs'], { PORT: String(this.port + 100) });
    await eventually(async () => (await fetch(`${this.agentUrl}/health/ready`)).ok, START);
    await eventually(async () => (await this.api('/agents/payments')).instances.length > 0, START);
  }

  /** `kill -9`, after which PostgreSQL stops by itself. */
  async kill(): Promise<void> {
    const running = this.processes.splice(0).filter((child) => child.kill('SIGKILL'));
    if (running.length === 0) return;
    await Promise.all(running.map((child) => once(child, 'exit')));
    await eventually(async () => !(await isListening(this.port + 99)));
  }

  async rookery(...args: string[]): Promise<string> {
    const options = { cwd: this.project, env: this.env };
    return (await promisify(execFile)(process.execPath, [this.cli, ...args], options)).stdout.trim();
  }

  api(path: string, body?: object, { method = body ? 'POST' : 'GET', headers = {} } = {}) {
    return this.request(`${this.url}/api/v1${path}`, method, body, headers);
  }

  /** An A2A method of the payments agent. */
  async call(method: string, params: object) {
    const body = { jsonrpc: '2.0', id: 1, method, params };
    const reply = await this.request(`${this.agentUrl}/agents/payments`, 'POST', body, { 'a2a-version': '1.0' });
    if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
    return reply.result;
  }

  async send(text: string, { skill = 'pay', wait = true, ...ids }: SendOptions = {}) {
    const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], metadata: { skill }, ...ids };
    return (await this.call('SendMessage', { message, configuration: { returnImmediately: !wait } })).task;
  }

  private async request(url: string, method: string, body: object | undefined, headers: object): Promise<Json> {
    const response = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${url} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  private spawn(args: string[], env = {}): void {
    const options = { cwd: this.project, env: { ...this.env, ...env } };
    // Not its standard output, where `rookery up` prints a link with a token.
    this.processes.push(spawn(process.execPath, args, { ...options, stdio: ['ignore', 'ignore', 'inherit'] }));
  }
}

interface SendOptions {
  skill?: string;
  wait?: boolean;
  taskId?: string;
  messageId?: string;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
