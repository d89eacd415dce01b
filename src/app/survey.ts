import { type Dirent, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Diagnostic } from '../project/diagnostics.ts';
import { DataError } from '../values/data-error.ts';
import { type CheckOptions, checkApp } from './load.ts';

const MAX_DEPTH = 6;
const SKIPPED_FOLDERS = /^(\.|target$|node_modules$|src$)/;

export interface SurveyedApp {
  /** Relative to the surveyed folder. */
  readonly app: string;
  readonly ok: boolean;
  /** What its errors come down to, each once. */
  readonly blockers: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface Survey {
  readonly apps: readonly SurveyedApp[];
  /** The one that stops most apps comes first. `alone` counts the apps that have no other. */
  readonly blockers: readonly { readonly blocker: string; readonly apps: number; readonly alone: number }[];
}

/** The projects and packaged apps in a folder. None if it is itself a project, or a file. */
export function appsIn(folder: string): string[] {
  return projectsAt(folder, 0).filter((path) => path !== folder);
}

function projectsAt(folder: string, depth: number): string[] {
  const entries = entriesOf(folder);
  if (entriesOf(join(folder, 'src/main')).some(({ name }) => name === 'mule' || name === 'app')) {
    return [folder];
  }
  if (entries.some(({ name }) => name === 'mule-deploy.properties' || name === 'META-INF')) return [folder];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.endsWith('mule-application.jar')) return [path];
    return entry.isDirectory() && depth < MAX_DEPTH && !SKIPPED_FOLDERS.test(entry.name)
      ? projectsAt(path, depth + 1)
      : [];
  });
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

export async function survey(
  folder: string,
  paths: readonly string[],
  options: CheckOptions,
): Promise<Survey> {
  const apps: SurveyedApp[] = [];
  for (const path of paths) {
    const diagnostics = await diagnosticsOf(path, options);
    const blockers = [...new Set(diagnostics.filter(({ severity }) => severity === 'error').map(blockerOf))];
    apps.push({ app: relative(folder, path), ok: blockers.length === 0, blockers, diagnostics });
  }
  const blockers = [...new Set(apps.flatMap((app) => app.blockers))].map((blocker) => {
    const stopped = apps.filter((app) => app.blockers.includes(blocker));
    return {
      blocker,
      apps: stopped.length,
      alone: stopped.filter((app) => app.blockers.length === 1).length,
    };
  });
  return { apps, blockers: blockers.sort((a, b) => b.apps - a.apps || b.alone - a.alone) };
}

async function diagnosticsOf(path: string, options: CheckOptions): Promise<readonly Diagnostic[]> {
  try {
    return (await checkApp(path, options)).diagnostics;
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    return [{ severity: 'error', code: 'unreadable', file: '.', line: 1, column: 1, message: error.message }];
  }
}

/** An unsupported element counts towards its whole module; any other error, towards its kind. */
function blockerOf({ code, message }: Diagnostic): string {
  const [, prefix, name] = /^<(?:([\w-]+):)?([\w-]+)>/.exec(message) ?? [];
  if (code === 'unsupported' && name) return prefix ? `${prefix}:*` : `<${name}>`;
  return code.replaceAll('-', ' ');
}
