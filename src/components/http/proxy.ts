import { proxyAddress } from '../../engine/http-pool.ts';
import { defineElement, defineRole, type ElementSpec, type Role } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { secret, text } from '../../engine/spec/types.ts';
import type { HttpProxy } from './client.ts';
import { port } from './listener-config.ts';

export const PROXY: Role<HttpProxy> = defineRole('HTTP proxy');

export const proxy: ElementSpec<HttpProxy> = defineElement({
  name: 'http:proxy',
  summary: 'A proxy that requests go through.',
  role: PROXY,
  global: true,
  fields: {
    name: optional(text),
    host: required(text),
    port: required(port),
    username: optional(text),
    password: optional(secret),
    nonProxyHosts: withDefault(text, ''),
  },
  create({ host, port, username, password, nonProxyHosts }) {
    const direct = nonProxyHosts.toLowerCase().match(/[^\s,|]+/g) ?? [];
    return {
      ...proxyAddress(host, port, username, password),
      bypasses: (target: string) => direct.some((pattern) => matchesHost(pattern, target)),
    };
  },
});

function matchesHost(pattern: string, host: string): boolean {
  if (pattern.startsWith('*')) return host.endsWith(pattern.slice(1));
  return pattern.endsWith('*') ? host.startsWith(pattern.slice(0, -1)) : host === pattern;
}
