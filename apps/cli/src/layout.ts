import { builtAppNames, bundle, busyPorts, ORCHESTRATOR, portRange, PORTS_PER_APP } from '#local';
import { deployedAppNames, requireKnown } from './built-app.js';
import { EXIT, Failure } from './failure.js';

export const PORT_SPAN = 100;
const HIGHEST_FIRST_PORT = 65_536 - PORT_SPAN;

export interface Layout {
  readonly port: number;
  readonly postgresPort: number;
  readonly apps: readonly { readonly name: string; readonly port: number }[];
}

/** An app's ports do not depend on which others are chosen, so its URL is the same from one start to the next. */
export function layOut(port: number, chosen?: readonly string[]): Layout {
  if (port < 1 || port > HIGHEST_FIRST_PORT) {
    throw new Failure(`A network takes ${PORT_SPAN} ports, so --port must be 1 to ${HIGHEST_FIRST_PORT}.`, EXIT.usage);
  }
  requireKnown(chosen ?? []);
  const [known, wanted] = [builtAppNames(), chosen ?? deployedAppNames()];
  const apps = [...new Set([ORCHESTRATOR, ...bundle.first.filter((name) => known.includes(name)), ...known])]
    .map((name, index) => ({ name, port: port + index * PORTS_PER_APP }))
    .filter(({ name }) => name === ORCHESTRATOR || wanted.includes(name));
  const postgresPort = port + PORT_SPAN - 1;
  const overflow = apps.find((app) => app.port + PORTS_PER_APP > postgresPort);
  if (overflow) throw new Failure(`The ports are used up. Run \`rookery serve ${overflow.name}\` beside the others.`);
  return { port, postgresPort, apps };
}

export async function requireFreePorts({ port, postgresPort, apps }: Layout, { withPostgres = true }): Promise<void> {
  const needed = apps.flatMap((app) => portRange(app.port, PORTS_PER_APP));
  const [busy] = await busyPorts(withPostgres ? [...needed, postgresPort] : needed);
  if (busy === undefined) return;
  throw new Failure(
    `Port ${busy} is already in use, and the network needs ports ${port} to ${postgresPort}. ` +
      `Stop what is listening there, or pass --port ${port + PORT_SPAN > HIGHEST_FIRST_PORT ? 8000 : port + PORT_SPAN}.`,
  );
}
