import { defineConfig } from 'rolldown';

// Bundling keeps start-up short. Dynamic imports stay separate chunks, so an app loads only what it uses.
export default defineConfig({
  input: {
    cli: 'src/cli/main.ts',
    index: 'src/app/index.ts',
    dataweave: 'src/dataweave/index.ts',
  },
  platform: 'node',
  external: /^[^./]/,
  output: { dir: 'dist', format: 'esm', chunkFileNames: 'chunks/[name]-[hash].js', cleanDir: true },
});
