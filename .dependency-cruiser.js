/** Each library may import those on earlier lines. Any library not listed is a subject's, and sits on top. */
const LAYERS = [['config', 'api'], ['telemetry'], ['persistence'], ['auth'], ['model', 'routing', 'local'], ['a2a']];

const TESTS = '(\\.spec\\.ts$|(^|/)test/)';
const PROJECT = '^(apps/agents/[^/]+|apps/[^/]+|libs/[^/]+)/';
const libs = (names) => `^libs/(${names.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    rule('imports-resolve', {}, { couldNotResolve: true, path: '^([.#]|rookery)' }),
    rule(
      'no-app-imports-another',
      { path: '^(apps/agents/[^/]+|apps/[^/]+)/', pathNot: TESTS },
      { path: '^apps/', pathNot: '^$1/' },
    ),
    rule('no-lib-imports-an-app', { path: '^libs/', pathNot: TESTS }, { path: '^apps/' }),
    rule(
      'libs-are-entered-by-their-index',
      { path: PROJECT, pathNot: TESTS },
      {
        path: '^libs/',
        pathNot: ['^$1/', '^libs/[^/]+/src/(index|public)\\.ts$', '^libs/auth/src/network-secrets\\.ts$'],
      },
    ),
    rule(
      'agents-use-only-the-exported-api',
      { path: '^apps/agents/', pathNot: TESTS },
      {
        path: [
          libs(['config', 'telemetry', 'persistence', 'auth', 'routing', 'local', 'api']),
          '^libs/a2a/src/index\\.ts$',
        ],
      },
    ),
    rule(
      'only-tests-import-test-code',
      { path: '^(apps|libs)/', pathNot: [TESTS, libs(['testing'])] },
      { path: [TESTS, libs(['testing'])] },
    ),
    ...LAYERS.flatMap((layer, level) =>
      layer.map((lib) =>
        rule(
          `${lib}-imports-only-lower-layers`,
          { path: libs([lib]), pathNot: TESTS },
          { path: '^libs/', pathNot: libs([lib, ...LAYERS.slice(0, level).flat()]) },
        ),
      ),
    ),
  ],
  options: {
    includeOnly: '^(apps/|libs/|[.#]|rookery)',
    exclude: ['node_modules', '^apps/console/'],
    tsPreCompilationDeps: 'specify',
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['rookery-source', 'import', 'node', 'default'],
    },
  },
};
