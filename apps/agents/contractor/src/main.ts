import { defineApp } from 'rookery';
import { ContractorAgent } from './contractor.agent.js';
import { ContractorSettings } from './settings.js';

export default defineApp({ agents: [ContractorAgent], settings: ContractorSettings }).serveIfMain(import.meta.url);
