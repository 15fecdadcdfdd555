import { defineApp } from 'rookery';
import { DocumentFolder, shippedFolder } from 'rookery/documents';
import { TechExpertSettings } from './settings.js';
import { TechExpertAgent } from './tech-expert.agent.js';

const knowledge = DocumentFolder.provide(
  (settings) => settings.TECH_KNOWLEDGE_FOLDER ?? shippedFolder('apps/agents/tech-expert/knowledge'),
  TechExpertSettings,
);

export default defineApp({
  agents: [TechExpertAgent],
  settings: TechExpertSettings,
  providers: [knowledge],
}).serveIfMain(import.meta.url);
