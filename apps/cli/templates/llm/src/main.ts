import { defineApp } from 'rookery';
import { SampleNameAgent } from './sample-name.agent.js';

export default defineApp({ name: 'sample-name', agents: [SampleNameAgent] }).serveIfMain(import.meta.url);
