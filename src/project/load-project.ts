import { dirname, posix } from 'node:path';
import type { Site } from '../engine/location.ts';
import type { MuleError } from '../engine/mule-error.ts';
import type { Interceptor } from '../engine/processor.ts';
import type { Runtime } from '../engine/runtime.ts';
import { readPropertiesFile } from '../engine/settings/property-files.ts';
import type { ProjectFiles } from '../engine/spec/context.ts';
import type { ElementSpec } from '../engine/spec/element.ts';
import { FLOW, SOURCE } from '../engine/spec/roles.ts';
import { DataError } from '../values/data-error.ts';
import { Binder } from './building/binder.ts';
import { Overrides } from './building/overrides.ts';
import { Properties } from './building/placeholders.ts';
import { SpecTable } from './building/spec-table.ts';
import { StandIns } from './building/stand-ins.ts';
import { gatherElements } from './building/top-level.ts';
import { type Diagnostic, Diagnostics } from './diagnostics.ts';
import { dataWeaveExpressions, type ExpressionCompiler } from './expressions/mule4-expressions.ts';
import { ClassPath, type PathMapping } from './files/class-path.ts';
import { ConfigFiles, muleVersionOf } from './files/config-files.ts';
import { declaredDomain, domainBeside } from './files/domain.ts';
import { type Layout, locate } from './files/layout.ts';
import { applyLog4jLevels } from './files/log-levels.ts';

export interface ProjectOptions {
  /** As `-D` gives them. */
  readonly properties?: Readonly<Record<string, string>> | undefined;
  /** As `--set` gives them: by `CONFIG.ATTRIBUTE`. */
  readonly set?: Readonly<Record<string, string>> | undefined;
  readonly mapPaths?: readonly PathMapping[] | undefined;
  readonly domain?: string | undefined;
  /** The default is the process's. */
  readonly environment?: Readonly<Record<string, string | undefined>> | undefined;
  /** Elements besides Hinny's own. */
  readonly elements?: readonly ElementSpec<unknown>[] | undefined;
  readonly interceptors?: readonly Interceptor[] | undefined;
}

/** How `check` and `test` depart from `run`. */
export interface LoadMode {
  readonly toleratesMissingProperties?: boolean;
  /** Folders that come before the app's own on the class path. */
  readonly firstOnClassPath?: readonly string[];
  /** Paths, within the project, of more files to load. */
  readonly extraConfigs?: readonly string[];
  /** Whether those are all, but for what they import. */
  readonly onlyExtraConfigs?: boolean;
  /**
   * With this, an app loads in spite of its errors. A processor, source or flow that cannot be built, or that
   * lacks a property, fails when it is reached, and this is told.
   */
  onUnloadedReached?(error: MuleError): void;
  /** Called with the path of each file that loading has read, even if the app has errors. */
  onRead?(file: string): void;
  /** Called before anything is built. */
  prepare?(runtime: Runtime): void;
  /** Called before any expression is compiled. */
  addFunctions?(app: { readonly runtime: Runtime; readonly project: ProjectFiles }): void;
}

export interface FlowOutline {
  readonly name: string;
  /** The element that starts it, if there is one. */
  readonly source: string | undefined;
  /** False if it, or a configuration that it uses, has an error or lacks a property. */
  readonly loads: boolean;
}

export interface Project {
  readonly layout: Layout;
  readonly files: ProjectFiles;
  readonly diagnostics: readonly Diagnostic[];
  readonly flows: readonly FlowOutline[];
  /** Every processor and source. */
  readonly sites: readonly Site[];
  /** The content of each file that was read, by the path that diagnostics give. */
  readonly sources: ReadonlyMap<string, Uint8Array>;
}

/** Builds an app's flows into `runtime`. It connects to nothing, and reports every problem that it finds. */
export async function loadProject(
  path: string,
  runtime: Runtime,
  options: ProjectOptions,
  mode: LoadMode = {},
): Promise<Project> {
  const located = locate(path);
  const layout = { ...located, classPath: [...(mode.firstOnClassPath ?? []), ...located.classPath] };
  const domainName = declaredDomain(layout);
  const domainPath = options.domain ?? (domainName && domainBeside(layout, domainName));
  const domains = domainPath ? [locate(domainPath)] : [];
  const classPath = new ClassPath([layout, ...domains], options.mapPaths ?? []);
  const diagnostics = new Diagnostics();
  applyLog4jLevels(classPath, runtime.logLevels, diagnostics);
  mode.prepare?.(runtime);

  const configFiles = new ConfigFiles(classPath, diagnostics);
  const extraConfigs = (mode.extraConfigs ?? []).flatMap((file) => classPath.read(layout, file) ?? []);
  const elements = [
    ...(mode.onlyExtraConfigs ? domains : [layout, ...domains]).flatMap((part) => configFiles.ofApp(part)),
    ...extraConfigs.flatMap((resource) => configFiles.elementsOf(resource)),
  ];
  const muleVersion = layout.muleVersion ?? muleVersionOf(elements);
  const properties = propertiesOf(layout, muleVersion, options, classPath, runtime);
  const files: ProjectFiles = {
    name: layout.name,
    muleVersion,
    resource: (name) => classPath.find(name)?.bytes,
    property: (name) => properties.get(name),
    localPath: (name, base) => classPath.localPath(name, base),
  };

  mode.addFunctions?.({ runtime, project: files });
  const overrides = new Overrides(options.set ?? {});
  const binder = new Binder({
    runtime,
    project: files,
    classPath,
    specs: new SpecTable(muleVersion, options.elements ?? []),
    properties,
    overrides,
    expressions: await expressionsFor(runtime, files),
    diagnostics,
    interceptors: options.interceptors ?? [],
    toleratesMissingProperties: mode.toleratesMissingProperties ?? false,
    standIns: mode.onUnloadedReached && new StandIns(runtime, diagnostics, mode.onUnloadedReached),
  });
  binder.globals.absentDomain = domainPath ? undefined : domainName;
  binder.globals.incomplete = diagnostics.list().some(({ severity }) => severity === 'error');
  for (const node of await gatherElements(elements, binder, configFiles)) binder.declare(node);
  binder.buildAll();
  for (const file of classPath.seen.keys()) mode.onRead?.(file);
  reportUnused(overrides, binder);
  return {
    layout,
    files,
    diagnostics: diagnostics.list(),
    flows: outlinesOf(binder),
    sites: binder.sites,
    sources: classPath.seen,
  };
}

async function expressionsFor(runtime: Runtime, files: ProjectFiles): Promise<ExpressionCompiler> {
  if (files.muleVersion === 4) return dataWeaveExpressions(runtime, files);
  return (await import('./expressions/mule3-expressions.ts')).mule3Expressions(runtime, files);
}

function propertiesOf(
  layout: Layout,
  muleVersion: 3 | 4,
  options: ProjectOptions,
  classPath: ClassPath,
  { secrets }: Runtime,
): Properties {
  const { name, home, configFolder } = layout;
  // Studio copies resources to the top of the deployed app, which is where `app.home` points.
  const resources = classPath.localPath('src/main/resources');
  const appHome =
    muleVersion === 4 && layout.tree.list('src/main/resources', false).length > 0 ? resources : home;
  const builtIn = {
    'app.name': name,
    'app.home': appHome,
    'mule.home': dirname(home),
    'user.dir': process.cwd(),
  };
  const inputs = {
    given: options.properties ?? {},
    environment: options.environment ?? process.env,
    builtIn,
  };
  const properties = new Properties(inputs, classPath, secrets);
  if (muleVersion === 4) return properties;

  properties.allowsFallbacks = true;
  const file = classPath.read(layout, posix.join(configFolder, 'mule-app.properties'));
  if (file) properties.add(readPropertiesFile(file.file, file.bytes));
  return properties;
}

function reportUnused(overrides: Overrides, { globals }: Binder): void {
  const [setting] = overrides.leftOver();
  if (setting === undefined || globals.all.some(({ status }) => status === 'failed')) return;
  const dot = setting.lastIndexOf('.');
  const [name, attribute] = [setting.slice(0, dot), setting.slice(dot + 1)];
  const reason = globals.has(name)
    ? `"${name}" has no attribute "${attribute}"`
    : `the app has no top-level element "${name}"`;
  throw new DataError(`--set ${setting} matches nothing: ${reason}`);
}

function outlinesOf({ globals, sites, parts }: Binder): FlowOutline[] {
  const sources = new Map<string | undefined, string>();
  for (const { owner, element } of sites) {
    if (!sources.has(owner) && parts.specs.find(element, SOURCE)) sources.set(owner, element);
  }
  return globals.all
    .filter(({ spec }) => spec?.role === FLOW)
    .map(({ name = '', status }) => ({
      name,
      source: sources.get(name),
      loads: status === 'built',
    }));
}
