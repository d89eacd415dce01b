import type { MuleEvent } from '../../engine/event.ts';
import { basicAuthorization } from '../../engine/http-pool.ts';
import { defineElement, type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { inert, required } from '../../engine/spec/fields.ts';
import { dynamic, secret, text } from '../../engine/spec/types.ts';

export interface Authentication {
  /** The value of the Authorization header. */
  authorization(event: MuleEvent): Promise<string>;
  /** Whether the response, which is on the event, calls for another try with a new token. */
  shouldRenew?(response: MuleEvent, status: number, used: string): Promise<boolean>;
}

export const basicAuthentication: ElementSpec<Authentication> = defineElement({
  name: 'http:basic-authentication',
  summary: 'Sends a user name and password with each request.',
  fields: {
    username: required(dynamic(text)),
    password: required(dynamic(secret)),
    preemptive: inert('The credentials always go with the first request, and only to the configured origin.'),
  },
  create: ({ username, password }) => ({
    authorization: async (event: MuleEvent) =>
      basicAuthorization(await username(event), await password(event)),
  }),
});

const USE_ANOTHER = 'Use basic authentication over HTTPS, or OAuth client credentials.';

export const refusedAuthentications: readonly ElementSpec<unknown>[] = [
  refusedElement('http:digest-authentication', USE_ANOTHER),
  refusedElement('http:ntlm-authentication', USE_ANOTHER),
  refusedElement('http:ntlm-proxy', 'Use a proxy with basic authentication.'),
  refusedElement('oauth:authorization-code-grant-type', USE_ANOTHER),
  refusedElement('oauth2:authorization-code-grant-type', USE_ANOTHER),
  refusedElement(
    'http:basic-security-filter',
    'It needs Spring Security. Check the header in a choice, or in a proxy in front of Hinny.',
  ),
];
