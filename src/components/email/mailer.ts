import { Readable } from 'node:stream';
import { CoreErrors, defineErrors, type ErrorType } from '../../engine/error-type.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { TlsContext } from '../../engine/settings/tls.ts';
import type { ReconnectStrategy } from '../../engine/spec/reconnection.ts';
import { mediaTypeOf, toBinary } from '../../formats/index.ts';
import { Content } from '../../values/content.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Data } from '../../values/value.ts';

const nodemailer = onDemand<typeof import('nodemailer')>('nodemailer');

export const EmailErrors = defineErrors('EMAIL', {
  SEND: CoreErrors.ANY,
  INVALID_CREDENTIALS: 'CONNECTIVITY',
});

const CONNECTION_CODES = ['ECONNECTION', 'ESOCKET', 'ETIMEDOUT', 'EDNS', 'ETLS'];

export interface SmtpServer {
  readonly host: string;
  readonly port: number;
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  /** `if-offered` and `required` are about STARTTLS. */
  readonly encryption: 'if-offered' | 'required' | 'from-the-start';
  readonly tls?: TlsContext | undefined;
  readonly timeout: number;
  readonly reconnect: ReconnectStrategy | undefined;
}

export interface Mail {
  readonly from: string | undefined;
  readonly to: readonly string[];
  readonly cc: readonly string[];
  readonly bcc: readonly string[];
  readonly replyTo: readonly string[];
  readonly subject: string;
  readonly body: string;
  readonly isHtml: boolean;
  readonly headers: Readonly<Record<string, string>>;
  readonly attachments: readonly (readonly [name: string, content: Data])[];
}

/** It fails unless every recipient was accepted. */
export async function sendMail(server: SmtpServer, mail: Mail): Promise<void> {
  const { host, port, user, password, encryption, timeout } = server;
  const transport = nodemailer().createTransport({
    host,
    port,
    secure: encryption === 'from-the-start',
    requireTLS: encryption === 'required',
    auth: user ? { user, pass: password ?? '' } : undefined,
    tls: server.tls?.options(),
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  const { rejected } = await transport
    .sendMail({
      from: mail.from ?? user,
      to: [...mail.to],
      cc: [...mail.cc],
      bcc: [...mail.bcc],
      replyTo: [...mail.replyTo],
      subject: mail.subject,
      [mail.isHtml ? 'html' : 'text']: mail.body,
      headers: mail.headers,
      attachments: mail.attachments.map(([filename, data]) => ({
        filename,
        content: Readable.from(toBinary(data).chunks()),
        contentType: data instanceof Content ? mediaTypeOf(data).essence : undefined,
      })),
    })
    .catch((error) => {
      const description = `The mail could not be sent through ${host}:${port}: ${messageOf(error)}`;
      throw new MuleError(errorTypeOf(error), description);
    });
  if (rejected.length > 0) {
    throw new MuleError(EmailErrors.SEND, `${host} took the mail, but not for ${rejected.join(', ')}`);
  }
}

function errorTypeOf({ code = '' }: NodeJS.ErrnoException): ErrorType {
  if (code === 'EAUTH') return EmailErrors.INVALID_CREDENTIALS;
  return CONNECTION_CODES.includes(code) ? EmailErrors.CONNECTIVITY : EmailErrors.SEND;
}
