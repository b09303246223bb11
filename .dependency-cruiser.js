// Which folder may import which. Type imports count, and tests are exempt.

const FEATURES = {
  common: [],
  machines: [],
  settings: ['common', 'machines'],
  usage: ['common', 'machines'],
  inbox: ['common'],
  merge: ['common'],
  pulls: ['common'],
  review: ['common', 'merge', 'pulls'],
  tries: ['merge', 'review'],
  sessions: ['common', 'machines', 'inbox', 'merge', 'pulls', 'tries'],
  rewind: ['common'],
  conversation: ['common', 'machines', 'rewind', 'inbox', 'review', 'sessions'],
  archive: ['common', 'machines', 'sessions', 'conversation'],
}

/** What every runtime shares with the supervisor: the files at the top of runtimes/. */
const CONTRACT = 'runtimes/[^/]+$'
const BELOW_RUNTIMES = ['platform/', 'git/', 'config/', 'permissions/', CONTRACT]

/** Each may also import itself and shared/. */
const ELECTRON = {
  'platform/': [],
  'git/': ['platform/'],
  'config/': ['platform/', 'git/'],
  'permissions/': ['platform/', 'git/', 'config/'],
  [CONTRACT]: BELOW_RUNTIMES,
  'runtimes/([^/]+)/': BELOW_RUNTIMES,
  'worker/': [...BELOW_RUNTIMES, 'runtimes/'],
  'client/': ['platform/'],
  'demo/': ['platform/', 'client/'],
  'supervisor/store/': BELOW_RUNTIMES,
  'supervisor/': [...BELOW_RUNTIMES, 'client/', 'demo/launch', 'worker/protocol'],
  'cli/': ['platform/', 'client/', 'demo/launch'],
  'hook/': ['platform/', 'client/'],
  'preload/': [],
  'main/': ['client/', 'preload/channels'],
}

const RENDERER = {
  'ui/': [],
  'data/': ['ui/'],
  ...Object.fromEntries(
    Object.entries(FEATURES).map(([name, others]) => [
      `features/${name}/`,
      ['ui/', 'data/', ...others.map((other) => `features/${other}/`)],
    ]),
  ),
}

function forbid(name, from, to) {
  return { name, severity: 'error', from, to }
}

function directions(top, folders) {
  return Object.entries(folders).map(([folder, allowed]) =>
    forbid(
      `imports of ${top}/${folder}`,
      { path: `^${top}/${folder}` },
      {
        path: `^${top}/`,
        pathNot: [folder.replace('([^/]+)', '$$1'), ...allowed].map((path) => `^${top}/${path}`),
      },
    ),
  )
}

export default {
  forbidden: [
    forbid('no cycles', {}, { circular: true }),
    ...directions('electron', ELECTRON),
    ...directions('renderer', RENDERER),
    forbid('shared imports no other folder', { path: '^shared/' }, { path: '^(electron|renderer)/|/react' }),
    forbid('the window is only a client', { path: '^renderer/' }, { path: '^electron/' }),
    forbid('Node has no DOM', { path: '^electron/' }, { path: '^renderer/' }),
    forbid('a browser has no Node', { path: '^(shared|renderer)/' }, { dependencyTypes: ['core'] }),
    forbid(
      'only the shell runs in Electron',
      { pathNot: '^electron/(main|preload)/' },
      { path: '(^|node_modules/)electron(/index|/electron|$)' },
    ),
    forbid(
      'only the native runtime calls the model',
      { pathNot: '^electron/(runtimes/native|demo)/' },
      { path: '@anthropic-ai/sdk', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'atomic writes go through the one wrapper',
      { pathNot: '^electron/platform/atomic-write' },
      { path: 'write-file-atomic' },
    ),
    forbid('only tests use the harness', {}, { path: '^tests/' }),
  ],
  options: {
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
}
