import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { publicUrl, Settings } from '#config';
import { AgentCatalog } from '#runtime';
import { documentAgents } from '../bindings/openapi.js';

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
    documentAgents(nest, document);
    return document;
  };
  SwaggerModule.setup('docs', nest, describe, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: `Rookery: ${name}`,
    swaggerOptions: { persistAuthorization: true, validatorUrl: null },
  });
}
