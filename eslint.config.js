import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig, globalIgnores } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

const TESTS = ['**/*.test.ts', 'tests/**', 'e2e/**']

const electron = {
  regex: '^electron(/|$)',
  message: 'Only electron/main and electron/preload run in Electron.',
}
const node = { regex: '^node:', message: 'This code also runs in a browser.' }
const testing = { regex: '^#testing/', message: 'Only tests use the test harness.' }
const sdk = {
  regex: '^@anthropic-ai/sdk',
  message: 'Only workers talk to the model.',
  allowTypeImports: true,
}
const syncNode = {
  regex: '^node:',
  importNamePattern: 'Sync$',
  message: 'Sessions share a worker, so nothing here may block it.',
}

function folders(names, message, options) {
  return { regex: `^(\\.\\./)+(${names.join('|')})(/|$)`, message, ...options }
}

/** Keeps the source in `files` from importing anything that `patterns` match. */
function forbid(files, ...patterns) {
  return {
    files,
    ignores: TESTS,
    rules: { 'no-restricted-imports': ['error', { patterns: [testing, ...patterns] }] },
  }
}

export default defineConfig(
  globalIgnores(['out', 'dist', '.cache', 'test-results', 'playwright-report']),
  js.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: globals.node } },

  {
    files: ['**/*.{ts,tsx}', 'bin/**/*.mjs'],
    ignores: TESTS,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }] },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: TESTS.map((pattern) => [pattern, '**/*.ts']),
    extends: [tseslint.configs.recommended],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      // Playwright and vitest read a fixture's needs from its parameter's pattern, even an empty one.
      'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['renderer/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
    rules: { '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }] },
  },

  // Import directions. A later entry replaces an earlier one for the same file.
  forbid(['electron/**/*.ts'], electron),
  forbid(['electron/{main,preload}/**/*.ts'], folders(['store', 'engine'], 'The shell is only a client.')),
  forbid(['renderer/**/*.{ts,tsx}'], electron, node, folders(['electron'], 'Import only from shared.')),
  forbid(
    ['shared/**/*.ts'],
    electron,
    node,
    folders(['electron', 'renderer'], 'Everything imports shared.'),
    {
      regex: '^react',
      message: 'This code also runs in Node.',
    },
  ),
  forbid(
    ['electron/{engine,config}/**/*.ts'],
    electron,
    syncNode,
    { regex: '^node:process$', message: 'Each agent carries its own folder and environment.' },
    folders(['store', 'supervisor', 'worker'], 'Go through the interface that the worker supplies.'),
  ),
  forbid(
    ['electron/{supervisor,store}/**/*.ts'],
    electron,
    sdk,
    folders(['engine'], 'Agents run in workers.', { allowTypeImports: true }),
  ),
  {
    files: ['electron/{engine,config}/**/*.ts'],
    ignores: TESTS,
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'env', message: 'Each agent carries its own environment.' },
        { object: 'process', property: 'cwd', message: 'Each agent carries its own folder.' },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'CallExpression[callee.property.name=/Sync$/]', message: syncNode.message },
      ],
    },
  },
)
