import { defineApp } from 'rookery';
import { ContractorAgent } from './contractor.agent.js';

export default defineApp({ name: 'contractor', agents: [ContractorAgent] }).serveIfMain(import.meta.url);
