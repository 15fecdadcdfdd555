import { defineApp } from 'rookery';
import { EditorAgent } from './editor.agent.js';

export default defineApp({ name: 'editor', agents: [EditorAgent] }).serveIfMain(import.meta.url);
