import { ConsoleLogger, type LoggerService, type LogLevel } from '@nestjs/common';
import type { Settings } from '#config';

/** Nest's account of each module and route that it sets up. */
const START_UP = [
  'NestFactory',
  'InstanceLoader',
  'RoutesResolver',
  'RouterExplorer',
  'NestApplication',
  'NestMicroservice',
];

class QuietStartLogger extends ConsoleLogger {
  override log(message: unknown, ...rest: unknown[]): void {
    if (!START_UP.includes(rest.at(-1) as string)) super.log(message, ...rest);
  }
}

/** Readable in a terminal, and JSON anywhere else. An object after the message adds its fields to the line. */
export function createLogger({ LOG_LEVEL, LOG_FORMAT }: Settings): LoggerService {
  const json = LOG_FORMAT ? LOG_FORMAT === 'json' : !process.stdout.isTTY;
  const layout = { json, colors: !json && Boolean(process.stdout.isTTY) && process.stdout.hasColors(), compact: true };
  // Nest also logs every level above the one that it is given.
  const logLevels: LogLevel[] = LOG_LEVEL === 'silent' ? [] : [LOG_LEVEL === 'info' ? 'log' : LOG_LEVEL];
  return new QuietStartLogger({ prefix: 'Rookery', logLevels, flattenParams: true, ...layout });
}

/** The fields by which a task's log lines are found. */
export function idsOf({ id, traceId, agent, skill }: Record<'id' | 'traceId' | 'agent' | 'skill', string>) {
  return { taskId: id, traceId, agent, skill };
}
