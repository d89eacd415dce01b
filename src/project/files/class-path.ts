import { isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { folderTree } from './file-tree.ts';
import type { Layout } from './layout.ts';

/** Absolute, with no empty or dotted step. Testing for that costs a tenth of resolving. */
const TIDY_PATH = /^(\/[^/.][^/]*)+$/;

export type PathMapping = readonly [from: string, to: string];

export interface Resource {
  /** Relative to the app's folder, as diagnostics show it. */
  readonly file: string;
  readonly bytes: Uint8Array;
}

/** Finds the files that an app names: its own resources, then its domain's, then files on this machine. */
export class ClassPath {
  /** Every file that has been read, for excerpts. */
  readonly seen = new Map<string, Uint8Array>();
  private readonly layouts: readonly Layout[];
  private readonly home: string;
  private readonly mappings: readonly PathMapping[];

  constructor(layouts: readonly [Layout, ...Layout[]], mappings: readonly PathMapping[]) {
    this.layouts = layouts;
    this.home = layouts[0].home;
    this.mappings = mappings
      .map(([from, to]): PathMapping => [withForwardSlashes(from).replace(/\/$/, ''), resolve(to)])
      .sort(([a], [b]) => b.length - a.length);
  }

  find(name: string): Resource | undefined {
    const written = name.trim().replace(/^classpath\*?:(\/\/)?|^file:(\/\/)?/, '');
    const path = posix.normalize(withForwardSlashes(written)).replace(/^\//, '');
    for (const layout of this.layouts) {
      for (const folder of layout.classPath) {
        const found = this.read(layout, posix.join(folder, path));
        if (found) return found;
      }
    }
    const file = this.localPath(written);
    const bytes = folderTree('').read(file);
    return bytes && this.remember(relative(this.home, file), bytes);
  }

  read(layout: Layout, path: string): Resource | undefined {
    const bytes = layout.tree.read(path);
    return bytes && this.remember(posix.join(relative(this.home, layout.home), path), bytes);
  }

  localPath(path: string, base: string = this.home): string {
    const written = withForwardSlashes(path);
    const mapping = this.mappings.find(([from]) => isInside(written, from));
    if (mapping) return resolve(`${mapping[1]}${written.slice(mapping[0].length)}`);
    const joined = isAbsolute(written) ? written : `${base}/${written}`;
    return TIDY_PATH.test(joined) && sep === '/' ? joined : resolve(base, written);
  }

  private remember(file: string, bytes: Uint8Array): Resource {
    this.seen.set(file, bytes);
    return { file, bytes };
  }
}

/** Apps written on Windows mix both kinds of slash, and double them. */
function withForwardSlashes(path: string): string {
  if (!path.includes('\\') && !path.includes('//')) return path;
  return path.replace(/(?<!^)[\\/]+|\\/g, '/');
}

function isInside(path: string, folder: string): boolean {
  const onWindowsDrive = /^[a-z]:/i.test(folder);
  const start = path.slice(0, folder.length);
  const same = onWindowsDrive ? start.toLowerCase() === folder.toLowerCase() : start === folder;
  return same && (path.length === folder.length || path[folder.length] === '/');
}
