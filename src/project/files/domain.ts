import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { readPropertiesFile } from '../../engine/settings/property-files.ts';
import type { Layout } from './layout.ts';

/** The domain that an app says it is deployed in: in Mule 3's descriptor, or among Mule 4's dependencies. */
export function declaredDomain({ tree, configFolder }: Layout): string | undefined {
  const descriptorPath = posix.join(configFolder, 'mule-deploy.properties');
  const descriptor = tree.read(descriptorPath);
  const pom = new TextDecoder().decode(tree.read('pom.xml'));
  const dependency = pom
    .split('<dependency>')
    .slice(1)
    .find((text) => /<classifier>\s*mule-domain\s*</.test(text.split('</dependency>')[0]!));
  const name =
    /<artifactId>([^<]+)</.exec(dependency ?? '')?.[1] ??
    (descriptor && readPropertiesFile(descriptorPath, descriptor, 'ISO-8859-1').get('domain'));
  return name && name.trim() !== 'default' ? name.trim() : undefined;
}

/** In a Studio workspace, a domain's project stands beside those of its apps. */
export function domainBeside({ home }: Layout, name: string): string | undefined {
  const folder = join(dirname(home), name);
  return /^[\w.-]+$/.test(name) && existsSync(join(folder, 'src/main')) ? folder : undefined;
}
