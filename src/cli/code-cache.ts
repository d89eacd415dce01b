// Keeps V8's compiled form of Hinny and its libraries between runs, which saves a third of a short run.
// Node 20 has no such cache, and that of later versions leaves out the functions that are compiled on first call.
import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';

/** A shorter file compiles as quickly as its cache is read. */
const SHORTEST_SOURCE = 2000;
const KEPT_MS = 30 * 24 * 3_600_000;
const CHECKSUM_BYTES = 20;
const WRITABLE_BY_OTHERS = 0o022;

interface Unsaved {
  readonly entry: string;
  readonly script: Script;
  /** Stands for V8's version and settings as they were when the file was loaded. */
  readonly tag: number;
}

const unsaved = new Set<Unsaved>();

type Compile = (this: Module, source: string, file: string, format?: string) => unknown;

/**
 * Applies to the CommonJS files that load from now on, in `ownFolder` or a `node_modules`.
 * Each `purpose` has entries of its own, since it calls other functions.
 */
export function useCodeCache(ownFolder: string, purpose: string): void {
  const folder = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : privateFolder();
  if (!folder) return;
  const loader = Module.prototype as Module & { _compile: Compile };
  const compileAsUsual = loader._compile;

  function scriptFor(source: string, file: string): Script | undefined {
    const tag = cachedDataVersionTag();
    // V8 checks only the length of the source, so an entry is named after all of it.
    const key = [hash('sha1', source), process.version, process.arch, tag, purpose];
    const entry = join(folder!, hash('sha1', key.join()));
    const cachedData = readEntry(entry);
    try {
      const script = new Script(Module.wrap(source), { filename: file, cachedData });
      if (!cachedData || script.cachedDataRejected) unsaved.add({ entry, script, tag });
      return script;
    } catch {
      // It is an ES module, or has a fault that Node will report.
      return undefined;
    }
  }

  loader._compile = function (source, file, format) {
    const isInstalled = file.startsWith(ownFolder + sep) || file.includes(`${sep}node_modules${sep}`);
    // A `Script` cannot import.
    const suits =
      isInstalled && format !== 'module' && source.length >= SHORTEST_SOURCE && !source.includes('import(');
    const script = suits ? scriptFor(source, file) : undefined;
    if (!script) return compileAsUsual.call(this, source, file, format);
    return script
      .runInThisContext()
      .call(this.exports, this.exports, createRequire(file), this, file, dirname(file));
  };
  process.on('exit', saveCodeCache);
}

/** What is read from it is run, so nobody else may be able to write there. */
function privateFolder(): string | undefined {
  try {
    const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'hinny');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = lstatSync(folder);
    return uid === process.getuid?.() && (mode & WRITABLE_BY_OTHERS) === 0 ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** V8 would crash on a damaged entry, such as one that was being written at a power cut. */
function readEntry(entry: string): Buffer | undefined {
  try {
    const bytes = readFileSync(entry);
    const data = bytes.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(data).equals(bytes.subarray(-CHECKSUM_BYTES)) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Called at exit. Call it also before a setting of V8 changes, since an entry holds for one set of them. */
export function saveCodeCache(): void {
  const due = [...unsaved].filter(({ tag }) => tag === cachedDataVersionTag());
  if (due.length === 0) return;
  for (const file of due) unsaved.delete(file);
  try {
    for (const { entry, script } of due) {
      const data = script.createCachedData();
      writeFileSync(entry, Buffer.concat([data, checksumOf(data)]), { mode: 0o600 });
    }
    const folder = dirname(due[0]!.entry);
    for (const entry of readdirSync(folder).map((name) => join(folder, name))) {
      if (Date.now() - statSync(entry).mtimeMs > KEPT_MS) rmSync(entry);
    }
  } catch {
    // A full or read-only disk only makes the next start slower.
  }
}

function checksumOf(data: Buffer): Buffer {
  return hash('sha1', data, 'buffer');
}
