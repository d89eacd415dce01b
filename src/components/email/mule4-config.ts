import type { Dynamic } from '../../engine/expression.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import { ConfigError, defineElement, defineRole, type ElementSpec } from '../../engine/spec/element.ts';
import { child, inert, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { listElement, pairElement } from '../../engine/spec/parts.ts';
import { RECONNECTION } from '../../engine/spec/reconnection.ts';
import { dynamic, integerFrom, ref, secret, text, timeUnit } from '../../engine/spec/types.ts';
import type { SmtpServer } from './mailer.ts';

export const UTF_8 = inert('Mail is always sent in UTF-8, in the transfer encoding that suits its text.');
/** JavaMail properties that ask for what Hinny does in any case. */
const IMPLIED_PROPERTY =
  /^mail\.(debug|transport\.protocol|smtps?\.(auth|host|port|\w*timeout|ssl\.protocols|socketFactory\..*))$/i;

export const SMTP_CONFIG = defineRole<{ server: SmtpServer; from: string | undefined }>('SMTP configuration');

export function entries(name: string, item: string): ElementSpec<(readonly [string, Dynamic<string>])[]> {
  const entry = pairElement(item, dynamic(text), 'A name and its value.');
  return listElement(name, entry, 'Names and values.');
}

function connection(
  name: string,
  summary: string,
  standardPort: string,
  encryption: SmtpServer['encryption'],
): ElementSpec<SmtpServer> {
  return defineElement({
    name,
    summary,
    fields: {
      host: required(text),
      port: withDefault(integerFrom(1), standardPort),
      user: optional(text),
      password: optional(secret),
      connectionTimeout: withDefault(integerFrom(0), '5'),
      timeoutUnit: withDefault(timeUnit, 'SECONDS'),
      readTimeout: inert('A server may be silent for ten minutes, as the SMTP standard asks.'),
      writeTimeout: inert('A server may be silent for ten minutes, as the SMTP standard asks.'),
      tlsContext: optional(ref(TLS_CONTEXT)),
      ownTlsContext: child(TLS_CONTEXT),
      reconnection: child(RECONNECTION),
      properties: child(entries('email:properties', 'email:property')),
    },
    create(settings): SmtpServer {
      const chosen = (settings.properties ?? []).flatMap(
        ([key, value]) => encryptionOf(key, value.constant) ?? [],
      );
      // Port 587 begins in plain text, whichever kind of connection names it.
      const standard = settings.port === 587 && encryption === 'from-the-start' ? 'required' : encryption;
      return {
        ...settings,
        encryption: settings.port === 465 ? 'from-the-start' : (chosen[0] ?? standard),
        tls: settings.ownTlsContext ?? settings.tlsContext,
        timeout: settings.connectionTimeout * settings.timeoutUnit,
        reconnect: settings.reconnection?.strategy,
      };
    },
  });
}

function encryptionOf(property: string, value: string | undefined): SmtpServer['encryption'] | undefined {
  // One that is worked out for each message counts as on, so that no mail goes in the clear by mistake.
  const isOn = value === undefined || value.trim().toLowerCase() === 'true';
  if (/^mail\.smtps?\.starttls\.(enable|required)$/.test(property)) return isOn ? 'required' : undefined;
  if (/^mail\.smtps?\.ssl\.enable$/.test(property)) return isOn ? 'from-the-start' : undefined;
  if (IMPLIED_PROPERTY.test(property)) return undefined;
  throw new ConfigError(
    `The JavaMail property "${property}" is not supported. For certificates, use a tls:context`,
    { code: 'unsupported' },
  );
}

export const config = defineElement({
  name: 'email:smtp-config',
  summary: 'A server to send mail through.',
  role: SMTP_CONFIG,
  global: true,
  fields: {
    from: optional(text),
    defaultEncoding: UTF_8,
    defaultContentTransferEncoding: UTF_8,
    server: requiredChild([
      connection(
        'email:smtp-connection',
        'An SMTP server. STARTTLS is used if it is offered.',
        '25',
        'if-offered',
      ),
      connection('email:smtps-connection', 'An SMTP server over TLS.', '465', 'from-the-start'),
    ]),
  },
  create: (settings) => settings,
});
