import { defineApp } from 'rookery';
import { CosineAgent } from './cosine.agent.js';

export default defineApp({ agents: [CosineAgent] }).serveIfMain(import.meta.url);
