// The console and traces. Their code is loaded only when they are asked for.
import type { App } from '../app/app.ts';
import type { ConsoleServer } from '../console/server.ts';
import type { Interceptor } from '../engine/processor.ts';
import { packageFile } from './package-file.ts';
import { UsageError } from './usage-error.ts';

const ADDRESS = /^(?:(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:]+)):)?(?<port>\d{1,5})$/;

export interface Observer {
  readonly intercept: Interceptor;
  /** Called with each version of the app, before it starts. */
  watch(app: App): void;
  close(): unknown;
}

export async function consoleFor(
  address: string | undefined,
  hostNames: readonly string[] = [],
): Promise<ConsoleServer | undefined> {
  if (address === undefined) {
    if (hostNames.length > 0) throw new UsageError('--console-host goes with --console');
    return undefined;
  }
  const { ipv6, name, port } = ADDRESS.exec(address)?.groups ?? {};
  if (!(Number(port) <= 65_535)) {
    throw new UsageError('Write --console as PORT or HOST:PORT, as in --console 8080');
  }
  if (hostNames.some((given) => !/^[\w.-]+$/.test(given))) {
    throw new UsageError('--console-host takes a name alone, as in --console-host sync.example.com');
  }
  const settings = {
    host: ipv6 ?? name ?? '127.0.0.1',
    port: Number(port),
    hostNames,
    token: process.env.HINNY_CONSOLE_TOKEN?.trim() || undefined,
    pageFolder: packageFile('dist/console'),
  };
  const problem = (await import('../console/access.ts')).problemWith(settings);
  if (problem) throw new UsageError(problem);
  return new (await import('../console/server.ts')).ConsoleServer(settings);
}

/** The variables may be meant for other programs too, so what cannot be done is a warning. */
export async function tracesFor(
  variables: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): Promise<Observer | undefined> {
  const endpoint = variables.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || variables.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporters = (variables.OTEL_TRACES_EXPORTER || (endpoint ? 'otlp' : 'none')).toLowerCase();
  if (exporters === 'none' || variables.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return undefined;
  const protocol =
    variables.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || variables.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';

  if (!/\botlp\b/.test(exporters)) warn(`No traces are sent: the only exporter is otlp, not ${exporters}`);
  else if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    warn('No traces are sent: the OTLP endpoint is not an http:// or https:// URL');
  else if (protocol !== 'http/protobuf' && protocol !== 'http/json')
    warn(`No traces are sent: the OTLP protocol is http/protobuf or http/json, not ${protocol}`);
  else return new (await import('../console/traces.ts')).Traces(protocol);
  return undefined;
}
