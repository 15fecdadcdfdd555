/** Each library may import only those on earlier lines. */
const LAYERS = [
  ['protocol', 'config'],
  ['api', 'telemetry', 'capacity'],
  ['persistence', 'rest-client'],
  ['audit'],
  ['auth'],
  ['agent', 'files'],
  ['registry', 'model', 'routing', 'local'],
  ['runtime', 'client', 'documents'],
  ['a2a'],
  ['testing'],
];

/** The runtime is given what it needs of these. */
const UNKNOWN_TO_RUNTIME = ['model', 'routing', 'local', 'documents'];

/**
 * Each folder of these libraries may import only those before it. Elsewhere any order will do, as long as there is one.
 * A project with nested folders needs a row: `folders-import-one-way` does not follow a cycle out of a subfolder.
 */
const FOLDERS = {
  runtime: ['agents', 'log', 'queries', 'execution', 'input', 'delegation', 'retry', 'skills', 'scheduling', 'tasks'],
  a2a: ['v03', 'cards', 'routing', 'observers', 'push', 'discovery', 'bindings', 'app'],
};

const TESTS = '(\\.spec\\.ts$|(^|/)test/)';
const PROJECT = '^(apps/agents/[^/]+|apps/[^/]+|libs/samples/[^/]+|libs/[^/]+)/';
const SAMPLES = '^(apps/agents|libs/samples)/';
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
        pathNot: [
          '^$1/',
          '^libs/(samples/|)[^/]+/src/(index|public)\\.ts$',
          '^libs/auth/src/network-secrets\\.ts$',
          '^libs/protocol/src/states\\.ts$',
        ],
      },
    ),
    rule('the-platform-knows-no-sample', { pathNot: [SAMPLES, TESTS] }, { path: SAMPLES }),
    rule(
      'samples-use-only-the-exported-api',
      { path: SAMPLES, pathNot: TESTS },
      { path: '^libs/', pathNot: [SAMPLES, '^libs/a2a/src/public\\.ts$', libs(['model', 'documents'])] },
    ),
    rule(
      'the-runtime-knows-no-router-or-model',
      { path: libs(['runtime']), pathNot: TESTS },
      { path: libs(UNKNOWN_TO_RUNTIME) },
    ),
    {
      ...rule('folders-import-one-way', { path: `${PROJECT}src/` }, { circular: true }),
      scope: 'folder',
    },
    ...Object.entries(FOLDERS).flatMap(([lib, folders]) =>
      folders
        .slice(0, -1)
        .map((folder, level) =>
          rule(
            `${lib}-${folder}-imports-only-earlier-folders`,
            { path: `^libs/${lib}/src/${folder}/` },
            { path: `^libs/${lib}/src/(${folders.slice(level + 1).join('|')})/` },
          ),
        ),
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
