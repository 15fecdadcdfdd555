import type { IncomingMessage } from 'node:http';
import {
  Body,
  type CanActivate,
  Controller,
  type ExecutionContext,
  Get,
  Module,
  type NestInterceptor,
  Post,
} from '@nestjs/common';
import { APP_GUARD, APP_INTERCEPTOR, NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import { SendMessageRequest, Task } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { A2aModule, Agent, permissionOf, Skill, type TaskContext } from 'rookery';
import { createTestDatabase, freePorts } from 'rookery/testing';
import { map } from 'rxjs';
import { Column, DataSource, Entity, PrimaryGeneratedColumn, Repository } from 'typeorm';
import { expect, it, onTestFinished } from 'vitest';
import { generateNetworkSecrets, issueToken } from '#auth';

// The application as it was before Rookery, with a table named like one of Rookery's.

@Entity('tasks')
class Chore {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') title!: string;
}

@Controller('chores')
class ChoresController {
  constructor(@InjectRepository(Chore) private readonly chores: Repository<Chore>) {}

  @Get()
  list() {
    return this.chores.find({ order: { id: 'ASC' } });
  }

  @Post()
  add(@Body() { title }: Chore) {
    return this.chores.save({ title });
  }
}

const apiKeyGuard: CanActivate = {
  canActivate(context: ExecutionContext) {
    // The one change: Rookery's routes have guards of their own.
    if (permissionOf(context.getClass(), context.getHandler())) return true;
    return context.switchToHttp().getRequest<IncomingMessage>().headers['x-api-key'] === 'open sesame';
  },
};

const envelope: NestInterceptor = { intercept: (_, next) => next.handle().pipe(map((data: unknown) => ({ data }))) };

@Agent({ name: 'chores', description: 'Keeps a list of chores' })
class ChoresAgent {
  constructor(@InjectRepository(Chore) private readonly chores: Repository<Chore>) {}

  @Skill({ id: 'add_chore', description: 'Adds a chore' })
  async add(task: TaskContext): Promise<string> {
    return `Added chore ${(await this.chores.save({ title: task.text })).id}`;
  }
}

it.each([
  ['Express', () => new ExpressAdapter()],
  ['Fastify', () => new FastifyAdapter()],
])('A2aModule serves an agent inside an existing application on %s, with no orchestrator', async (_, adapter) => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const [port] = await freePorts();
  const { rootKey } = generateNetworkSecrets();

  @Module({
    imports: [
      TypeOrmModule.forRoot({ type: 'postgres', url: database.url, entities: [Chore], synchronize: true }),
      TypeOrmModule.forFeature([Chore]),
      A2aModule.forRoot({ env: { DATABASE_URL: database.url, PORT: String(port), AUTH_ROOT_KEY: rootKey } }),
    ],
    controllers: [ChoresController],
    providers: [
      ChoresAgent,
      { provide: APP_GUARD, useValue: apiKeyGuard },
      { provide: APP_INTERCEPTOR, useValue: envelope },
    ],
  })
  class ExistingModule {}
  const app = await NestFactory.create(ExistingModule, adapter(), {
    logger: false,
    abortOnError: false,
    forceCloseConnections: true,
  });
  onTestFinished(() => app.close());
  await app.listen(port, '127.0.0.1');

  const url = `http://127.0.0.1:${port}`;
  const apiKey = { 'x-api-key': 'open sesame' };
  const bearer = { authorization: `Bearer ${await issueToken({ rootKey }, { sub: 'ada' })}` };
  const client = await new ClientFactory().createFromUrl(url);
  const send = (serviceParameters: Record<string, string>) => {
    const message = { messageId: crypto.randomUUID(), role: 'ROLE_USER', parts: [{ text: 'Feed the rooks' }] };
    return client.sendMessage(SendMessageRequest.fromJSON({ message }), { serviceParameters });
  };

  const headers = { ...apiKey, 'content-type': 'application/json' };
  await fetch(`${url}/chores`, { method: 'POST', headers, body: '{"title":"Sweep"}' });
  expect(Task.toJSON((await send(bearer)) as Task)).toMatchObject({
    artifacts: [{ parts: [{ text: 'Added chore 2' }] }],
  });
  expect(await (await fetch(`${url}/chores`, { headers: apiKey })).json()).toEqual({
    data: [
      { id: 1, title: 'Sweep' },
      { id: 2, title: 'Feed the rooks' },
    ],
  });

  // Neither side's credentials open the other's routes.
  await expect(send(apiKey)).rejects.toThrow(/token/i);
  expect((await fetch(`${url}/chores`, { headers: bearer })).status).toBe(403);

  const dataSource = app.get(DataSource);
  expect(dataSource.entityMetadatas.map(({ name }) => name)).toEqual(['Chore']);
  expect(await dataSource.query('SELECT agent, state FROM rookery.tasks')).toEqual([
    { agent: 'chores', state: 'completed' },
  ]);
  // The application's envelope stays off what other programs read.
  expect(await (await fetch(`${url}/.well-known/card-keys.json`)).json()).toEqual({ keys: expect.any(Array) });
});
