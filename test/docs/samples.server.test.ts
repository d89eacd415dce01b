// Installs the package as a user does, and runs the manual's commands and samples against it.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** Every block of these pages runs, in order, and must succeed. */
const WALKTHROUGHS = ['getting-started', 'moving-from-mule', 'library', 'deploying'];

const root = mkdtempSync(join(tmpdir(), 'hinny-package-'));
const installed = join(root, 'installed');
let folders = 0;

function shell(script, cwd, path = process.env.PATH) {
  const env = { ...process.env, PATH: `${join(installed, 'node_modules/.bin')}:${path}` };
  const { status, stdout, stderr } = spawnSync('bash', ['-ec', script], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 100_000,
  });
  return { status, output: stdout + stderr };
}

function install(folder, source) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  execFileSync('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', source], {
    cwd: folder,
    stdio: 'pipe',
  });
}

/** A folder from which `import 'hinny'` works. */
function workFolder() {
  const folder = join(installed, `work${folders++}`);
  mkdirSync(folder);
  return folder;
}

function blocksOf(page) {
  return [...readFileSync(page, 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({
    language,
    text,
  }));
}

beforeAll(() => {
  // Packing builds, so it is done on a copy: other suites are using dist/.
  const copy = join(root, 'source');
  const files = execFileSync('git', ['ls-files', '-co', '--exclude-standard'], { encoding: 'utf8' })
    .trim()
    .split('\n');
  for (const file of files.filter(existsSync)) cpSync(file, join(copy, file));
  shell(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm copy',
    copy,
  );
  symlinkSync(join(process.cwd(), 'node_modules'), join(copy, 'node_modules'));
  execFileSync('npm', ['pack', '--pack-destination', root], { cwd: copy, stdio: 'pipe' });
  install(
    installed,
    join(
      root,
      readdirSync(root).find((name) => name.endsWith('.tgz')),
    ),
  );
}, 400_000);

afterAll(() => rmSync(root, { recursive: true, force: true }));

describe('a new project runs', () => {
  const FIRST_RUN = 'hinny init demo && hinny run demo --once';

  test('from the tarball', () => {
    expect(shell(FIRST_RUN, workFolder())).toEqual({
      status: 0,
      output: expect.stringContaining('Wrote 3 invoices'),
    });
  });

  test('from a git URL', { timeout: 400_000 }, () => {
    const folder = join(root, 'from-git');
    install(folder, `git+file://${join(root, 'source')}`);
    const result = shell(FIRST_RUN.replaceAll('hinny', 'node_modules/.bin/hinny'), folder);
    expect(result).toEqual({ status: 0, output: expect.stringContaining('Wrote 3 invoices') });
  });

  test('on the current long-term release of Node', () => {
    const node = process.env.HINNY_LTS_NODE;
    expect(node, 'HINNY_LTS_NODE names a Node 24 binary, which .ci/run installs').toBeDefined();
    const result = shell(
      `node --version && ${FIRST_RUN}`,
      workFolder(),
      `${dirname(node)}:${process.env.PATH}`,
    );
    expect(result).toEqual({ status: 0, output: expect.stringMatching(/^v24.*Wrote 3 invoices/s) });
  });
});

test('the types compile in a strict project', () => {
  const folder = workFolder();
  const source = `import { loadApp } from 'hinny';\nimport { compile } from 'hinny/dataweave';
    const app = await loadApp('demo');
    app.events.on('log', ({ message }) => compile(message));
    // @ts-expect-error: a flow's name is text
    await app.trigger(1);`;
  writeFileSync(join(folder, 'user.mts'), source);
  const modules = join(process.cwd(), 'node_modules');
  const options = `--strict --noEmit --skipLibCheck --module nodenext --target es2023 --types node --typeRoots ${modules}/@types`;
  expect(shell(`${modules}/.bin/tsc ${options} user.mts`, folder)).toEqual({ status: 0, output: '' });
});

test.each(WALKTHROUGHS)('every sample of %s works', (name) => {
  const folder = workFolder();
  if (name !== 'getting-started') shell('hinny init APP && hinny init demo', folder);
  for (const { language, text } of blocksOf(`docs/${name}.md`)) {
    const file = /^(?:\/\/|<!--) (\S+\.\w+)/.exec(text)?.[1];
    if (file) writeFileSync(join(folder, file), text);
    if (language !== 'sh' && language !== 'js') continue;
    const { status, output } = shell(file ? `node ${file}` : text.replaceAll('/tmp/', './'), folder);
    expect(status, `${text}\n${output}`).toBe(0);
    for (const [, printed] of text.matchAll(/console\.log.*; \/\/ (.*)/g)) expect(output).toContain(printed);
  }
});

test('every other command in the manual is one that hinny understands', { timeout: 300_000 }, () => {
  const folder = workFolder();
  const lines = PAGES.filter((page) => !WALKTHROUGHS.some((name) => page.includes(name)))
    .flatMap(blocksOf)
    .flatMap(({ language, text }) => (language === 'sh' ? text.replaceAll('\\\n', '').split('\n') : []))
    .filter((line) => line.startsWith('hinny ') && !line.includes('postgres://'));
  expect(lines.length).toBeGreaterThan(10);
  // The apps that they name are not there, so most stop with status 1. Wrong usage is 2.
  for (const line of lines) expect(shell(`timeout 5 ${line} </dev/null`, folder).status, line).not.toBe(2);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const targets = [...readFileSync(page, 'utf8').matchAll(/\]\((?!http|#)([^)#]+)/g)].map(
    (match) => match[1],
  );
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
});
