// What to tell a user whose app has a namespace that Hinny lacks.

const PLUG_IN = 'Replace it with a few lines of JavaScript, loaded with --plugin.';
const REWRITE = 'Rewrite it in DataWeave, or in JavaScript loaded with --plugin.';
const SOAP = 'SOAP is not supported. Send the envelope with http:request, and build it with DataWeave.';
const GATEWAY = 'API gateway policies are not supported. Remove it, and put a gateway in front of Hinny.';

const ADVICE: Readonly<Record<string, string>> = {
  apikit: 'APIkit is not supported. Give each resource an http:listener of its own.',
  'apikit-soap': SOAP,
  wsc: SOAP,
  ws: SOAP,
  cxf: SOAP,
  scripting: `Groovy and other JVM scripts cannot run without a JVM. ${REWRITE}`,
  java: `Java classes cannot run without a JVM. ${REWRITE}`,
  jersey: `Java classes cannot run without a JVM. ${REWRITE}`,
  spring: `Spring beans cannot run without a JVM. Move the settings to the connector's own configuration.`,
  'spring-security': GATEWAY,
  dbserver:
    'The H2 server of MUnit needs a JVM. Mock the operations, or point the test at SQLite with --set.',
  ftpserver:
    'The FTP server of MUnit needs a JVM. Mock the operations, or point the test at a server with --set.',
  'data-mapper': 'DataMapper is not supported. Rewrite the mapping in DataWeave.',
  'api-gateway': GATEWAY,
  'api-platform-gw': GATEWAY,
};

/** Why nothing of a namespace can be loaded, and what to do instead. */
export function adviceFor(prefix: string): string | undefined {
  return Object.hasOwn(ADVICE, prefix) ? ADVICE[prefix] : undefined;
}

export function missingConnectorAdvice(prefix: string): string {
  return `Hinny has no "${prefix}" connector. ${PLUG_IN}`;
}
