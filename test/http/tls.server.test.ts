// The stores are made by Java's keytool, as an app's are.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';
import { scratchFolder } from '../support/scratch.ts';
import { serve } from './support.ts';

function makeStores(type) {
  const cwd = scratchFolder();
  const keytool = (line) =>
    execFileSync('keytool', `${line} -storetype ${type} -storepass changeit -alias me -noprompt`.split(' '), {
      cwd,
      stdio: 'ignore',
    });
  keytool('-genkeypair -keyalg RSA -keystore key -keypass changeit -dname CN=me -ext san=ip:127.0.0.1');
  keytool('-exportcert -keystore key -file certificate');
  keytool('-importcert -keystore trust -file certificate');
  return { key: readFileSync(join(cwd, 'key')), trust: readFileSync(join(cwd, 'trust')) };
}

const KEY = '<tls:key-store path="key" password="changeit" keyPassword="changeit" alias="me"/>';
const TRUST = '<tls:trust-store path="trust" password="changeit"/>';

test.each(['JKS', 'PKCS12'])('both sides prove who they are with %s stores', async (type) => {
  const resources = makeStores(type);
  const { origin } = await serve(
    '<flow name="a"><http:listener config-ref="in" path="/"/><set-payload value="#[attributes.clientCertificate.subjectDN.name]"/></flow>',
    {
      resources,
      config: `<http:listener-config name="in"><http:listener-connection protocol="HTTPS" host="127.0.0.1" port="0"><tls:context>${TRUST}${KEY}</tls:context></http:listener-connection></http:listener-config>`,
    },
  );
  const call = (stores) =>
    runProcessors(
      `<http:request config-ref="out" url="${origin}"/>`,
      {},
      {
        resources,
        globals: `<http:request-config name="out"><http:request-connection protocol="HTTPS"><tls:context>${stores}</tls:context></http:request-connection></http:request-config>`,
      },
    );

  expect((await call(TRUST + KEY)).text).toBe('CN=me');
  await expect(call(KEY)).rejects.toThrow('self-signed certificate');
  await expect(call(TRUST)).rejects.toMatchObject({ type: { identifier: 'CONNECTIVITY' } });
  await expect(call(TRUST.replace('changeit', 'mistaken'))).rejects.toThrow('Check its password');
});
