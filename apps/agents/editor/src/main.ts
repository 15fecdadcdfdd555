import { defineApp } from 'rookery';
import { EditorAgent } from './editor.agent.js';
import { EditorSettings } from './settings.js';

export default defineApp({ agents: [EditorAgent], settings: EditorSettings }).serveIfMain(import.meta.url);
