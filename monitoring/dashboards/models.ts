import { dashboard, graph, quantile, rate } from '../panels.js';

export const models = dashboard('models', 'models and budgets', {
  Usage: [
    graph('Tokens', 'ops', { '{{model}} {{type}}': rate('rookery_model_tokens_total', 'model, type') }),
    graph('Cost an hour', 'short', { '{{model}}': `3600 * ${rate('rookery_model_cost_total', 'model')}` }),
    graph('Calls that a budget stopped', 'ops', { '{{agent}}': rate('rookery_budget_refusals_total', 'agent') }),
  ],
  Calls: [
    graph('Requests', 'ops', {
      '{{model}} {{outcome}}': rate('rookery_model_duration_seconds_count', 'model, outcome'),
    }),
    graph('Duration, 95th percentile', 's', {
      '{{model}} {{operation}}': quantile(0.95, 'rookery_model_duration_seconds_bucket', 'model, operation'),
    }),
  ],
});
