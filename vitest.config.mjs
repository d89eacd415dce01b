import { defineConfig } from 'vitest/config';

const serverSuites = 'test/**/*.server.test.ts';

// A module that exports `then` looks like a promise to the test runner's dynamic imports.
const renameThen = {
  name: 'rename-then',
  enforce: 'pre',
  transform: (code) =>
    code
      .replace('export function then<', 'export function andThen<')
      .replace(/\bthen(?=[^}]*\} from '[^']*maybe-promise\.ts')(?=[\w\s,]*\})/, 'andThen as then'),
};

export default defineConfig({
  test: {
    projects: [
      {
        plugins: [renameThen],
        test: {
          name: 'offline',
          include: ['test/**/*.test.ts'],
          exclude: [serverSuites],
          testTimeout: 30_000,
        },
      },
      {
        plugins: [renameThen],
        test: { name: 'servers', include: [serverSuites], testTimeout: 120_000, hookTimeout: 180_000 },
      },
    ],
  },
});
