import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { publicUrl, Settings } from '#config';
import { AgentCatalog } from '#runtime';
import { documentAgents } from '../bindings/openapi.js';

/** Nest's page has no option for its head, but puts the title there as it is. */
const VIEWPORT = '</title><meta name="viewport" content="width=device-width, initial-scale=1"><title>';
const PHONE_STYLES = `
  .swagger-ui .opblock-summary-path { max-width: 100%; overflow-wrap: anywhere; }
  .swagger-ui .table-container, .swagger-ui .responses-inner { overflow-x: auto; }`;

/** Swagger UI shows the listed tags first: here, those of operations that are marked `x-leading`. */
function leadingTags({ paths }: OpenAPIObject): OpenAPIObject['tags'] {
  const operations = Object.values(paths).flatMap((item) => Object.values(item) as { tags?: string[] }[]);
  return operations
    .flatMap((operation) => ('x-leading' in operation ? (operation.tags ?? []) : []))
    .map((name) => ({ name }));
}

/** Swagger UI at `/docs`, and its document, which is built when it is first asked for. */
export function serveApiDocs(nest: INestApplication, name: string): void {
  const describe = (): OpenAPIObject => {
    const { options } = nest.get(AgentCatalog).all[0]!;
    const settings = nest.get(Settings);
    const base = new DocumentBuilder()
      .setTitle(`Rookery: ${name}`)
      .setDescription(`${options.description}\n\nGet a token with \`npx rookery token\`, and paste it under Authorize.`)
      .setVersion(options.version)
      // A path alone, so that Try it out stays on the origin that served the page.
      .addServer(new URL(publicUrl(settings)).pathname)
      .addBearerAuth()
      .build();
    const document = SwaggerModule.createDocument(nest, base);
    document.tags = leadingTags(document);
    documentAgents(nest, document);
    return document;
  };
  SwaggerModule.setup('docs', nest, describe, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: `Rookery: ${name}${VIEWPORT}`,
    customCss: PHONE_STYLES,
    // A token is kept only while the page is open.
    swaggerOptions: { persistAuthorization: false, validatorUrl: null },
  });
}
