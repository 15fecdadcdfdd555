/** `rookery/ai`: for agents that are written with the AI SDK, or with a framework that takes its models. */
export { durableTools } from './durable/durable-tools.js';
export { durable } from './durable/middleware.js';
