import type { TestNetwork } from 'rookery/testing';

interface Schema {
  example?: unknown;
  default?: unknown;
}

export interface Operation {
  method: string;
  path: string;
  description?: string;
  parameters?: { name: string; in: string; required?: boolean; example?: unknown; schema: Schema }[];
  requestBody?: { content: Record<string, { schema: Schema; examples?: Record<string, { value: unknown }> }> };
}

/** The operations of an app's OpenAPI document, each under its `METHOD /path`. */
export async function operationsOf(network: TestNetwork, app: string): Promise<Map<string, Operation>> {
  type Paths = Record<string, Record<string, Omit<Operation, 'method' | 'path'>>>;
  const { paths } = await network.json<{ paths: Paths }>('/openapi.json', { url: network.app(app).url });
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
  return new Map(operations.map((operation) => [`${operation.method} ${operation.path}`, operation]));
}

/** The request that Swagger UI's Try it out fills in, with `given` typed over the parameters and fields of those names. */
export function exampleOf({ method, path, parameters = [], requestBody }: Operation, given: Record<string, string>) {
  const headers: Record<string, string> = {};
  const query = new URLSearchParams();
  for (const { name, in: place, example, schema } of parameters.filter(({ required }) => required)) {
    const shown = (example ?? schema.example ?? schema.default) as string | undefined;
    if (shown === undefined) throw new Error(`${method} ${path} has no example of ${name}`);
    const value = given[name] ?? shown;
    if (place === 'path') path = path.replace(`{${name}}`, value);
    else if (place === 'query') query.set(name, value);
    else headers[name] = value;
  }
  const target = query.size > 0 ? `${path}?${query.toString()}` : path;
  const [type, content] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  if (!type || !content) return { target, method, headers };

  const shown = content.schema.example ?? Object.values(content.examples ?? {})[0]?.value;
  if (shown === undefined) throw new Error(`${method} ${path} has no example of its body`);
  const fields = Object.entries(shown as Record<string, string>).map(([name, value]): [string, string] => [
    name,
    given[name] ?? value,
  ]);
  const body = type.endsWith('json') ? JSON.stringify(Object.fromEntries(fields)) : new URLSearchParams(fields);
  return { target, method, headers: { ...headers, 'content-type': type }, body };
}
