import { statSync } from 'node:fs';
import { basename, dirname, extname, posix, relative, resolve } from 'node:path';
import { DataError } from '../../values/data-error.ts';
import { archiveTree, type FileTree, folderTree } from './file-tree.ts';

/** Where the parts of an app are. */
export interface Layout {
  readonly name: string;
  /** The folder that relative paths start from, and that holds the state by default. */
  readonly home: string;
  readonly tree: FileTree;
  /** `undefined` where the layout does not tell, as for a single file. */
  readonly muleVersion: 3 | 4 | undefined;
  /** The folder of the configuration files and of the descriptor that may list them. */
  readonly configFolder: string;
  /** Set when the app is one XML file. */
  readonly onlyConfig?: string | undefined;
  readonly classPath: readonly string[];
}

const SOURCE_FOLDERS = [
  ['src/main/mule', 4],
  ['src/main/app', 3],
  ['src/main/domain', 3],
] as const;
const RESOURCE_FOLDERS = ['src/main/resources', 'src/main/api', 'src/main/java', 'classes', 'mappings', '.'];

export function locate(app: string): Layout {
  const path = resolve(app);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new DataError(`${app} does not exist`);
  if (stats.isDirectory()) return layoutOf(basename(path), path, folderTree(path));

  const name = basename(path, extname(path));
  if (/\.(jar|zip)$/i.test(path)) return layoutOf(name, dirname(path), archiveTree(path));
  return singleFileLayout(name, path);
}

function layoutOf(name: string, home: string, tree: FileTree): Layout {
  const source = SOURCE_FOLDERS.find(([folder]) => tree.list(folder, true).some(isXml));
  const configFolder = source?.[0] ?? '.';
  const muleVersion = source?.[1] ?? packagedVersion(tree);
  return { name, home, tree, muleVersion, configFolder, classPath: [configFolder, ...RESOURCE_FOLDERS] };
}

/** One file of a project still sees the project's resources. */
function singleFileLayout(name: string, path: string): Layout {
  const project = /^(.*)[\\/]src[\\/]main[\\/](?:mule|app)[\\/]/.exec(path)?.[1];
  const home = project ?? dirname(path);
  const onlyConfig = relative(home, path).replaceAll('\\', '/');
  const tree = folderTree(home);
  if (project) return { ...layoutOf(name, home, tree), onlyConfig };
  const configFolder = posix.dirname(onlyConfig);
  return { name, home, tree, muleVersion: undefined, configFolder, onlyConfig, classPath: [configFolder] };
}

function packagedVersion(tree: FileTree): 3 | 4 | undefined {
  if (tree.read('META-INF/mule-artifact/mule-artifact.json')) return 4;
  return tree.read('mule-deploy.properties') ? 3 : undefined;
}

export function isXml(path: string): boolean {
  return path.toLowerCase().endsWith('.xml');
}
