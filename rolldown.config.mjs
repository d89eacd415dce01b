import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { defineConfig } from 'rolldown';

const JODA = '@js-joda/core';

// Importing a CommonJS package makes Node scan all its source for exports, which for js-joda takes three
// times as long as loading it. It cannot be bundled, because its time zone plug-in extends the installed copy.
const requireJoda = {
  name: 'require-joda',
  resolveId: (source) => (source === JODA ? `\0${JODA}` : null),
  load(id) {
    if (id !== `\0${JODA}`) return null;
    const names = Object.keys(createRequire(import.meta.url)(JODA));
    return `import { createRequire } from 'node:module';
      export const { ${names} } = createRequire(import.meta.url)('${JODA}');`;
  },
};

// Each file costs about a millisecond at start, so what is always loaded together is one file.
const SHARED_CHUNKS = [
  {
    name: 'dataweave',
    test: /src.(values|formats|dataweave)\W(?!did-you-mean)/,
    minShareCount: 2,
    priority: 2,
  },
  {
    name: 'engine',
    test: /src.(engine|project|components.core)\W(?!(bindings.|expressions.)?(mule3|mel-|java-)|stores|spec.(en|filter))/,
    priority: 1,
  },
];

// Bundling keeps start-up short. Dynamic imports stay separate chunks, so an app loads only what it uses.
const runtime = defineConfig({
  input: {
    cli: 'src/cli/main.ts',
    index: 'src/app/index.ts',
    dataweave: 'src/dataweave/index.ts',
    'transform-worker': 'src/dataweave/worker/main.ts',
  },
  platform: 'node',
  external: (source) => source !== JODA && !source.startsWith('@opentelemetry/') && /^[\w@]/.test(source),
  resolve: { mainFields: ['module', 'main'], conditionNames: ['module', 'node', 'import', 'default'] },
  plugins: [requireJoda],
  output: {
    dir: 'dist',
    format: 'esm',
    chunkFileNames: 'chunks/[name]-[hash].js',
    cleanDir: true,
    // Names stay, so that a stack trace can be read.
    minify: { compress: false, mangle: false },
    codeSplitting: { groups: SHARED_CHUNKS },
  },
});

const PAGE = 'src/console/page';
const textOf = (path) => readFileSync(path, 'utf8');

const pageAssets = {
  name: 'page-assets',
  generateBundle() {
    const styles = readdirSync(`${PAGE}/styles`).sort();
    const assets = {
      'index.html': textOf(`${PAGE}/index.html`),
      'icon.svg': textOf(`${PAGE}/icon.svg`),
      'page.css': styles.map((name) => textOf(`${PAGE}/styles/${name}`)).join(''),
      'preact.LICENSE': textOf('node_modules/preact/LICENSE'),
      'opentelemetry.LICENSE': textOf('node_modules/@opentelemetry/api/LICENSE'),
    };
    for (const [fileName, source] of Object.entries(assets))
      this.emitFile({ type: 'asset', fileName, source });
  },
};

const consolePage = defineConfig({
  input: { page: `${PAGE}/main.tsx` },
  platform: 'browser',
  tsconfig: `${PAGE}/tsconfig.json`,
  plugins: [pageAssets],
  output: { dir: 'dist/console', format: 'esm', minify: true },
});

// In this order, since the first empties dist/.
export default [runtime, consolePage];
