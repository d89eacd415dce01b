import { defineConfig } from 'vitest/config';

const serverSuites = 'test/**/*.server.test.ts';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'offline',
          include: ['test/**/*.test.ts'],
          exclude: [serverSuites],
          testTimeout: 30_000,
        },
      },
      {
        test: { name: 'servers', include: [serverSuites], testTimeout: 120_000, hookTimeout: 180_000 },
      },
    ],
  },
});
