import { existsSync, readdirSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { settingsSchema } from '#config';

const INTRODUCTION = `# Settings

<!-- Generated from libs/config and each sample's settings.ts by \`npm run docs:settings\`. -->

An app reads its settings from the environment, and from \`.env\` in its working folder; the environment wins. A blank
value counts as unset. An invalid one stops the app, with an error that names the setting and never its value.

Durations have a unit (\`500ms\`, \`10s\`, \`5m\`, \`1h\`, \`30d\`). Lists are separated by commas or spaces. Beside a
[local network](cli.md), an app needs no settings at all. The CLI's own are on that page too.

## Your own settings

\`\`\`ts
import { defineSettings, setting } from 'rookery';

export class ShopSettings extends defineSettings({
  SHOP_URL: setting.httpUrl,
  MAX_ITEMS: setting.count.default(20),
}) {}
\`\`\`

Pass the class to \`defineApp\` as \`settings\`, and inject it by type, as you would Rookery's \`Settings\`. The rules above
hold for it. Each value is a Zod schema that reads a string; \`setting\` has \`count\`, \`duration\` (in milliseconds), \`flag\`,
\`httpUrl\`, \`json\`, \`list\` and \`port\`. In [an existing Nest application](nest.md), provide
\`{ provide: ShopSettings, useValue: new ShopSettings(process.env) }\`.
`;

function defaultOf(schema: z.ZodType): string {
  if (!(schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)) {
    return schema.safeParse(undefined).success ? '' : 'required';
  }
  const value: unknown = schema.def.defaultValue;
  const text = typeof value === 'string' ? value : Array.isArray(value) ? value.join(',') : JSON.stringify(value);
  return text && `\`${text}\``;
}

function rowOf([name, schema]: [string, z.ZodType]): string {
  const inner = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  const choices = inner instanceof z.ZodEnum ? ` One of \`${inner.options.join('`, `')}\`.` : '';
  return `| \`${name}\` | ${defaultOf(schema)} | ${schema.description?.replaceAll('|', '\\|')}${choices} |`;
}

const tableOf = (heading: string, settings: [string, z.ZodType][]) =>
  [`## ${heading}`, '', '| Setting | Default | Meaning |', '|-|-|-|', ...settings.map(rowOf), ''].join('\n');

const sampleSettings: [string, z.ZodType][] = [];
for (const app of readdirSync('apps/agents').filter((name) => existsSync(`apps/agents/${name}/src/settings.ts`))) {
  const exported = (await import(`../apps/agents/${app}/src/settings.ts`)) as Record<string, { schema: z.ZodObject }>;
  sampleSettings.push(...Object.values(exported).flatMap(({ schema }) => Object.entries(schema.shape)));
}

/** A table for each file in `sections/`, in the schema's order. */
async function sections(): Promise<string[]> {
  const order = Object.keys(settingsSchema.shape);
  const files = readdirSync('libs/config/src/sections').filter((file) => file !== 'values.ts');
  const tables = await Promise.all(
    files.map(async (file) => {
      const name = file.slice(0, -'.ts'.length);
      const exported = (await import(`../libs/config/src/sections/${name}.ts`)) as Record<string, z.ZodRawShape>;
      const settings = Object.entries(exported[name] ?? {}) as [string, z.ZodType][];
      const text = tableOf(
        name.replace(/^./, (first) => first.toUpperCase()),
        settings,
      );
      return { text, place: order.indexOf(settings[0]?.[0] ?? '') };
    }),
  );
  return tables.sort((a, b) => a.place - b.place).map(({ text }) => text);
}

it('describes every setting', () => {
  const undescribed = [...Object.entries(settingsSchema.shape), ...sampleSettings].filter(
    ([, schema]) => !schema.description,
  );
  expect(undescribed.map(([name]) => name)).toEqual([]);
});

it('keeps docs/settings.md current (to regenerate it: npm run docs:settings)', async () => {
  const options = { ...(await resolveConfig('docs/settings.md')), parser: 'markdown' };
  const page = await format(
    [INTRODUCTION, ...(await sections()), tableOf('Sample agents', sampleSettings)].join('\n'),
    options,
  );
  for (const name of Object.keys(settingsSchema.shape)) expect(page).toContain(`| \`${name}\` `);
  await expect(page).toMatchFileSnapshot('../docs/settings.md');
});
