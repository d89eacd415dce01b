import { join } from 'node:path';
import { findProgram, HOST, runProgram } from './process.mjs';

export const openssl = (words, ...paths) =>
  runProgram(findProgram('openssl', 'openssl'), [...words.split(' '), ...paths]);

/** A key and a self-signed certificate for the loopback address. Resolves to their paths. */
export async function makeCertificate(folder) {
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  await openssl(
    `req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:${HOST} -keyout`,
    key,
    '-out',
    certificate,
  );
  return { key, certificate };
}
