// A folder of src/ may import only from the layers below its own, and no component imports another.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const LAYERS_FROM_TOP = [
  ['cli'],
  ['console', 'munit'],
  ['app'],
  ['project'],
  ['components'],
  ['polling', 'messaging'],
  ['engine'],
  ['state'],
  ['mel'],
  ['dataweave'],
  ['formats'],
  ['values'],
];
const RELATIVE_IMPORT = /(?:from|import)\s*\(?'(\.[^']+)'/g;

const root = process.argv[2] ?? 'src';
const depthOf = (folder) => LAYERS_FROM_TOP.findIndex((layer) => layer.includes(folder));

function violation(file, imported) {
  const [folder, component, ...rest] = file.split(sep);
  const [targetFolder, targetComponent] = imported.split(sep);
  if (depthOf(folder) < 0) return `${folder}/ is in no layer`;
  if (folder !== targetFolder) {
    return depthOf(targetFolder) > depthOf(folder) ? undefined : `${targetFolder}/ is not below ${folder}/`;
  }
  const insideComponent = folder === 'components' && rest.length > 0;
  return insideComponent && component !== targetComponent ? 'components do not import each other' : undefined;
}

for (const file of readdirSync(root, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  for (const [, specifier] of readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)) {
    const problem = violation(file, relative(root, join(root, dirname(file), specifier)));
    if (problem) {
      console.error(`${join(root, file)} imports ${specifier}: ${problem}`);
      process.exitCode = 1;
    }
  }
}
