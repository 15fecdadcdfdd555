import { Controller, Get, Global, type INestApplication, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { type Environment, loadSettings, Settings } from '#config';
import { Database } from '#persistence';
import { AppIdentity, AuthModule, type Caller, CurrentCaller, RequireApp, RequireScopes } from '../src/index.js';

@Controller()
class WhoAmIController {
  @Get(['me', 'agents/:agent'])
  @RequireScopes('a2a')
  user(@CurrentCaller() caller: Caller): Caller {
    return caller;
  }

  @Get('app')
  @RequireApp()
  app(@CurrentCaller() caller: Caller): Caller {
    return caller;
  }
}

const SKILLS = [{ id: 'list_bookings' }, { id: 'book_ticket', scopes: ['tickets:book'] }];

export interface Answer {
  status: number;
  headers: Headers;
  body: Partial<Caller> & { message?: string };
}

export interface GuardedApp {
  nest: INestApplication;
  url: string;
  get(path: string, token?: string): Promise<Answer>;
}

/** An app with nothing but `AuthModule`, whose routes answer with their caller. Its one agent has its name. */
export async function startGuardedApp(
  database: Database,
  name: string,
  env: Environment,
  platform: 'fastify' | 'express' = 'fastify',
  strategies: Type[] = [],
): Promise<GuardedApp> {
  const providers = [
    ...strategies,
    { provide: Settings, useValue: loadSettings({ DATABASE_URL: 'postgres://unused', ...env }) },
    { provide: Database, useValue: database },
    { provide: AppIdentity, useValue: { name, agents: [name], skillsOf: () => SKILLS } },
  ];
  @Global()
  @Module({ imports: [AuthModule], controllers: [WhoAmIController], providers, exports: providers })
  class AppModule {}

  const options = { logger: false, abortOnError: false, forceCloseConnections: true } as const;
  const nest = await (platform === 'fastify'
    ? NestFactory.create(AppModule, new FastifyAdapter(), options)
    : NestFactory.create(AppModule, options));
  await nest.listen(0, '127.0.0.1');
  const url = await nest.getUrl();
  return {
    nest,
    url,
    async get(path, token) {
      const response = await fetch(url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
      return { status: response.status, headers: response.headers, body: (await response.json()) as Answer['body'] };
    },
  };
}
