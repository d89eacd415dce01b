import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const serverSuites = 'test/**/*.server.test.ts';

export default defineConfig({
  test: {
    // Much of the time goes in waiting for processes and servers, so even two cores suit three workers.
    maxWorkers: Math.max(availableParallelism() - 1, 3),
    projects: [
      {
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
