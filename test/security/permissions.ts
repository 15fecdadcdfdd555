/** `public` needs no token and `app` an enrolled app's own. A list of scopes needs any one of them, and an empty one any user's token. */
export type Needs = 'public' | 'app' | string[];

const USER = ['a2a'];
const ADMIN = ['admin', 'operator'];
const OPERATOR = ['operator'];
const AUDITOR = ['audit:read', ...ADMIN];

/** Every HTTP route of every app. A route that is not listed fails the access test, and so does one that disagrees. */
export const PERMISSIONS: Record<string, Needs> = {
  'GET /health/live': 'public',
  'GET /health/ready': 'public',
  'GET /docs': 'public',
  'GET /docs/*': 'public',
  'GET /openapi.json': 'public',
  'GET /.well-known/agent-card.json': 'public',
  'GET /.well-known/agent.json': 'public',
  'GET /.well-known/card-keys.json': 'public',
  'GET /agents/:agent/.well-known/card-keys.json': 'public',
  'GET /agents/:agent/.well-known/agent-card.json': 'public',
  'GET /agents/:agent/.well-known/agent.json': 'public',
  'GET /.well-known/jwks.json': 'public',
  'POST /agents/:agent/callbacks/:token': 'public',
  'POST /oauth/token': 'public',
  'GET /.well-known/oauth-protected-resource/mcp': 'public',
  'GET /': 'public',
  'GET /console': 'public',
  'GET /console/config.json': 'public',
  'GET /console/:file': 'public',

  'POST /agents/:agent': USER,
  'ALL /agents/:agent/*': USER,

  'POST /plan': USER,
  'ALL /mcp': USER,

  'POST /api/v1/files': USER,
  'GET /api/v1/files/:id': USER,
  'GET /api/v1/files/:id/links/:signature': 'public',
  'GET /agents/:agent/files/:id': USER,
  'GET /agents/:agent/files/:id/links/:signature': 'public',

  'POST /api/v1/ask': USER,
  'POST /api/v1/route': USER,
  'GET /api/v1/runs': USER,
  'GET /api/v1/conversations': USER,
  'GET /api/v1/conversations/:contextId': USER,
  'GET /api/v1/runs/:taskId': USER,
  'GET /api/v1/runs/:taskId/events': USER,
  'POST /api/v1/runs/:taskId/cancel': USER,
  'POST /api/v1/runs/:taskId/retry': USER,

  'GET /api/v1/approvals': [],
  'POST /api/v1/approvals/:id': [],
  'GET /api/v1/usage': ADMIN,
  'GET /api/v1/budgets': ADMIN,
  'GET /api/v1/budgets/:name': ADMIN,
  'PUT /api/v1/budgets/:name': ADMIN,
  'DELETE /api/v1/budgets/:name': ADMIN,
  'GET /api/v1/schedules': [...USER, 'admin'],
  'GET /api/v1/schedules/:name': [...USER, 'admin'],
  'PUT /api/v1/schedules/:name': USER,
  'PATCH /api/v1/schedules/:name': [...USER, 'admin'],
  'DELETE /api/v1/schedules/:name': [...USER, 'admin'],
  'POST /api/v1/tasks/:id/undo': [...USER, ...ADMIN],

  'GET /api/v1/workflows': [...USER, 'admin'],
  'GET /api/v1/workflows/:name': [...USER, 'admin'],
  'GET /api/v1/workflows/:name/versions': [...USER, 'admin'],
  'GET /api/v1/workflows/:name/versions/:version': [...USER, 'admin'],
  'POST /api/v1/workflows/:name/runs': USER,
  'PUT /api/v1/workflows/:name': ['admin'],
  'POST /api/v1/workflows/:name/check': ['admin'],
  'DELETE /api/v1/workflows/:name': ['admin'],

  'GET /api/v1/agents': [...USER, ...ADMIN],
  'GET /api/v1/agents/:name': [...USER, ...ADMIN],
  'POST /api/v1/agents': ADMIN,
  'PATCH /api/v1/agents/:name': ADMIN,
  'DELETE /api/v1/agents/:name': ADMIN,
  'POST /api/v1/agents/:name/instances': ADMIN,
  'DELETE /api/v1/agents/:name/instances': ADMIN,
  'PUT /api/v1/replicas/:boot': 'app',
  'DELETE /api/v1/replicas/:boot': 'app',

  'GET /api/v1/tasks': ADMIN,
  'GET /api/v1/tasks/:id': ADMIN,
  'GET /api/v1/webhooks/undelivered': ADMIN,
  'POST /api/v1/webhooks/resend': ADMIN,
  'POST /api/v1/tasks/:id/cancel': ADMIN,
  'POST /api/v1/tasks/:id/retry': ADMIN,
  'POST /api/v1/erasures': ADMIN,
  'GET /api/v1/clients': ADMIN,
  'POST /api/v1/clients': ADMIN,
  'DELETE /api/v1/clients/:id': ADMIN,

  'GET /api/v1/enrolments': OPERATOR,
  'PUT /api/v1/enrolments/:name': OPERATOR,
  'DELETE /api/v1/enrolments/:name': OPERATOR,
  'GET /api/v1/keys': OPERATOR,
  'POST /api/v1/keys': OPERATOR,
  'DELETE /api/v1/keys/:id': OPERATOR,

  'GET /api/v1/audit': AUDITOR,
  'GET /api/v1/audit/export': AUDITOR,
  'POST /api/v1/audit/verify': OPERATOR,
};
