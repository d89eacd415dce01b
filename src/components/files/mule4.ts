import type { ElementSpec } from '../../engine/spec/element.ts';
import { FTP, FTP_PROXIES, FTPS } from './ftp/connector.ts';
import { FILE } from './local/connector.ts';
import { SFTP } from './sftp/connector.ts';
import { type Connector, defineConfig } from './specs/connector.ts';
import { defineListener } from './specs/listener.ts';
import { defineMatcher } from './specs/matcher.ts';
import { defineOperations } from './specs/operations.ts';

function elementsOf(connector: Connector): ElementSpec<unknown>[] {
  const parts = { connector, config: defineConfig(connector), matcher: defineMatcher(connector.prefix) };
  return [parts.config.element, parts.matcher.element, defineListener(parts), ...defineOperations(parts)];
}

export const elements: readonly ElementSpec<unknown>[] = [
  ...[FILE, FTP, FTPS, SFTP].flatMap(elementsOf),
  ...FTP_PROXIES,
];
