import { defineApp } from 'rookery';
import { DocumentFolder, shippedFolder } from 'rookery/documents';
import { TechExpertAgent } from './tech-expert.agent.js';

const knowledge = DocumentFolder.provide(
  (settings) => settings.TECH_KNOWLEDGE_FOLDER ?? shippedFolder('apps/agents/tech-expert/knowledge'),
);

export default defineApp({ name: 'tech-expert', agents: [TechExpertAgent], providers: [knowledge] }).serveIfMain(
  import.meta.url,
);
