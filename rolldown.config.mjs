import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'rolldown';

// CommonJS loads sooner than ES modules do, and only it can use V8's code cache on Node 20.
const commonJsFolder = {
  name: 'commonjs-folder',
  generateBundle() {
    const manifest = { type: 'commonjs', imports: { '#transform-worker': './transform-worker.js' } };
    this.emitFile({ type: 'asset', fileName: 'package.json', source: JSON.stringify(manifest) });
  },
};

// Chunks would reach each other's exports through getters, which costs a call at each use. No export is reassigned.
const EXPORT_GETTER =
  /Object\.defineProperty\(exports, ["']([\w$]+)["'], \{\s*enumerable: true,\s*get: function ?\(\) \{\s*return ([\w$]+);\s*\}\s*\}\)/g;
const plainExports = {
  name: 'plain-exports',
  transform(code, file) {
    if (/^export (let|var) /m.test(code) && file.endsWith('.ts')) this.error('An export must be a constant');
  },
  renderChunk: (code) => code.replace(EXPORT_GETTER, 'exports.$1 = $2'),
};

// The package is an ES module to its users. It shares the command's code, so a plug-in sees the same classes.
const libraryModules = {
  name: 'library-modules',
  generateBundle(_, bundle) {
    for (const name of ['index', 'dataweave']) {
      const source = `export { ${bundle[`${name}.js`].exports.join(', ')} } from './${name}.js';`;
      this.emitFile({ type: 'asset', fileName: `${name}.mjs`, source });
    }
    this.emitFile({ type: 'asset', fileName: 'types/package.json', source: '{"type":"module"}' });
  },
};

// Each file costs about a millisecond at start, so what is always loaded together is one file.
const SHARED_CHUNKS = [
  { name: 'start-up', test: /cli.(code-cache|tune-engine)/, priority: 3 },
  { name: 'did-you-mean', test: /did-you-mean/, priority: 3 },
  {
    name: 'dataweave',
    test: /src.(values|formats|dataweave)\W/,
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
    cli: 'src/cli/launch.ts',
    index: 'src/app/index.ts',
    dataweave: 'src/dataweave/index.ts',
    'transform-worker': 'src/dataweave/worker/main.ts',
  },
  platform: 'node',
  external: (source) => !source.startsWith('@opentelemetry/') && /^[\w@]/.test(source),
  resolve: { mainFields: ['module', 'main'], conditionNames: ['module', 'node', 'import', 'default'] },
  plugins: [commonJsFolder, plainExports, libraryModules],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    externalLiveBindings: false,
    chunkFileNames: 'chunks/[name]-[hash].js',
    cleanDir: true,
    // Names stay, so that a stack trace can be read.
    minify: { compress: false, mangle: false },
    // One wider character would double the memory that a file's source takes.
    charset: 'ascii',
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
