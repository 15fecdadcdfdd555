import { defineApp } from 'rookery';
import { DocumentFolder, shippedFolder } from 'rookery/documents';
import { SalesAdvisorAgent } from './sales-advisor.agent.js';
import { SalesAdvisorSettings } from './settings.js';

const knowledge = DocumentFolder.provide(
  (settings) => settings.SALES_KNOWLEDGE_FOLDER ?? shippedFolder('apps/agents/sales-advisor/knowledge'),
  SalesAdvisorSettings,
);

export default defineApp({
  agents: [SalesAdvisorAgent],
  settings: SalesAdvisorSettings,
  providers: [knowledge],
}).serveIfMain(import.meta.url);
