const PREFIXES: Readonly<Record<string, string>> = {
  '': '',
  'http://www.mulesoft.org/schema/mule/core': '',
  'http://www.mulesoft.org/schema/mule/ee/core': 'ee',
  'http://www.mulesoft.org/schema/mule/documentation': 'doc',
  'http://www.mulesoft.org/schema/mule/mule-apikit': 'apikit',
  'http://www.mulesoft.org/schema/mule/xml': 'mulexml',
  'http://www.mulesoft.org/schema/mule/ee/xml': 'mulexml',
  'http://www.springframework.org/schema/beans': 'spring',
  'http://www.w3.org/2001/XMLSchema-instance': 'xsi',
};

/** The name that specs use, whatever prefix the file has chosen: `db:select`, or `flow` for a core element. */
export function standardName(uri: string, localName: string): string {
  const prefix = Object.hasOwn(PREFIXES, uri) ? PREFIXES[uri] : uri.replace(/\/+$/, '').split('/').at(-1);
  return prefix ? `${prefix}:${localName}` : localName;
}

export function prefixOf(name: string): string {
  const colon = name.indexOf(':');
  return colon < 0 ? 'core' : name.slice(0, colon);
}
