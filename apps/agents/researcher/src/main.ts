import { defineApp } from 'rookery';
import { DocumentFolder, shippedFolder } from 'rookery/documents';
import { ResearcherAgent } from './researcher.agent.js';
import { SearchTools } from './search-tools.js';
import { ResearcherSettings } from './settings.js';

const corpus = DocumentFolder.provide(
  ({ RESEARCH_FOLDER }) => RESEARCH_FOLDER ?? shippedFolder('apps/agents/researcher/corpus'),
  ResearcherSettings,
);

export default defineApp({
  agents: [ResearcherAgent],
  settings: ResearcherSettings,
  providers: [corpus, SearchTools],
}).serveIfMain(import.meta.url);
