import type { CheckOptions } from '../app/load.ts';
import type { LogLevel } from '../engine/log.ts';
import { logLevelNamed } from '../project/files/log-levels.ts';
import { loadPlugins } from './plugins.ts';
import { UsageError } from './usage-error.ts';

/** For `parseArgs`, in every command that loads an app. */
export const APP_OPTIONS = {
  property: { type: 'string', short: 'D', multiple: true },
  set: { type: 'string', multiple: true },
  'map-path': { type: 'string', multiple: true },
  domain: { type: 'string' },
  plugin: { type: 'string', multiple: true },
  state: { type: 'string' },
} as const;

interface AppArguments {
  readonly property?: string[] | undefined;
  readonly set?: string[] | undefined;
  readonly 'map-path'?: string[] | undefined;
  readonly plugin?: string[] | undefined;
  readonly domain?: string | undefined;
}

export async function projectOptionsOf(values: AppArguments): Promise<CheckOptions> {
  return {
    properties: Object.fromEntries(pairsOf(values.property, '-D KEY=VALUE')),
    set: Object.fromEntries(pairsOf(values.set, '--set CONFIG.ATTRIBUTE=VALUE')),
    mapPaths: pairsOf(values['map-path'], '--map-path FROM=TO'),
    domain: values.domain,
    connectors: await loadPlugins(values.plugin),
  };
}

export function onlyApp(positionals: readonly string[]): string {
  if (positionals.length === 1) return positionals[0]!;
  throw new UsageError(
    positionals.length === 0
      ? 'Name the app: a project folder, an XML file, or a .jar or .zip'
      : 'Name just one app',
  );
}

export function logLevelOf(name: string | undefined): LogLevel | undefined {
  const level = name === undefined ? undefined : logLevelNamed(name);
  if (name !== undefined && !level) {
    throw new UsageError('--log-level is trace, debug, info, warn, error or off');
  }
  return level;
}

function pairsOf(settings: readonly string[] | undefined, form: string): [string, string][] {
  return (settings ?? []).map((setting) => {
    const equals = setting.indexOf('=');
    if (equals < 1) throw new UsageError(`Write it as ${form}`);
    return [setting.slice(0, equals), setting.slice(equals + 1)];
  });
}
