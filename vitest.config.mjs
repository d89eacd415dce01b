import { availableParallelism } from 'node:os';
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
    // Much of the time goes in waiting for processes and servers, so even two cores suit three workers.
    maxWorkers: Math.max(availableParallelism() - 1, 3),
    projects: [
      {
        plugins: [renameThen],
        test: {
          name: 'offline',
          include: ['test/**/*.test.ts'],
          exclude: [serverSuites],
          // Loading the sources anew for each file would take longer than the tests.
          isolate: false,
          testTimeout: 60_000,
          expect: { poll: { timeout: 15_000 } },
        },
      },
      {
        plugins: [renameThen],
        test: {
          name: 'servers',
          include: [serverSuites],
          isolate: false,
          testTimeout: 120_000,
          expect: { poll: { timeout: 15_000 } },
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
