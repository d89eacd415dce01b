// The SOAP login, the OAuth grants and the sessions that they give.
import { randomBytes, verify } from 'node:crypto';
import { Refusal } from './wire.mjs';

const LONGEST_ASSERTION_MS = 180_000;
const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export class Logins {
  sessions = new Set();
  #user;

  /** `user` has username, password, securityToken, clientId, clientSecret and perhaps a publicKey. */
  constructor(user) {
    this.#user = user;
  }

  soap({ headers, text, url }) {
    const xml = (status, content) => ({
      status,
      type: 'text/xml; charset=utf-8',
      body: `<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" xmlns="urn:partner.soap.sforce.com"><soapenv:Body>${content}</soapenv:Body></soapenv:Envelope>`,
    });
    const fault = (reason) => xml(500, `<soapenv:Fault><faultstring>${reason}</faultstring></soapenv:Fault>`);
    if (headers.soapaction === undefined) return fault('SOAPAction HTTP header missing');
    if (/&(?!\w+;)/.test(text)) return fault('The request is not well-formed XML');
    const part = (name) =>
      new RegExp(`<(?:\\w+:)?${name}>([^<]*)<`)
        .exec(text)?.[1]
        .replace(/&(\w+);/g, (_, entity) => ENTITIES[entity]);
    if (!this.#isUser(part('username'), part('password')))
      return fault('INVALID_LOGIN: Invalid username, password, security token; or user locked out.');
    const result = `<serverUrl>${url.href}/00D000000000001</serverUrl><sessionId>${this.#open()}</sessionId>`;
    return xml(200, `<loginResponse><result>${result}</result></loginResponse>`);
  }

  oauth({ text, url }) {
    const form = Object.fromEntries(new URLSearchParams(text));
    if (form.scope) throw new Refusal(400, 'invalid_request', 'scope parameter not supported');
    if (form.grant_type === 'urn:ietf:params:oauth:grant-type:jwt-bearer')
      this.#checkAssertion(form.assertion, url);
    else if (!['password', 'client_credentials'].includes(form.grant_type))
      throw new Refusal(400, 'unsupported_grant_type', 'grant type not supported');
    else if (form.client_id !== this.#user.clientId || form.client_secret !== this.#user.clientSecret)
      throw new Refusal(400, 'invalid_client', 'invalid client credentials');
    else if (form.grant_type === 'password' && !this.#isUser(form.username, form.password))
      throw new Refusal(400, 'invalid_grant', 'authentication failure');
    return { json: { access_token: this.#open(), instance_url: url.origin, token_type: 'Bearer' } };
  }

  #checkAssertion(assertion, url) {
    const { publicKey, clientId, username } = this.#user;
    const [header, claims, signature] = assertion.split('.');
    const { iss, sub, aud, exp } = JSON.parse(Buffer.from(claims, 'base64url'));
    const signed =
      publicKey && verify('sha256', `${header}.${claims}`, publicKey, Buffer.from(signature, 'base64url'));
    const life = exp * 1000 - Date.now();
    const valid =
      iss === clientId && sub === username && aud === url.origin && life > 0 && life <= LONGEST_ASSERTION_MS;
    if (!signed || !valid) throw new Refusal(400, 'invalid_grant', 'invalid assertion');
  }

  #isUser(username, password) {
    return username === this.#user.username && password === this.#user.password + this.#user.securityToken;
  }

  #open() {
    const token = `00D000000000001!${randomBytes(24).toString('base64url')}`;
    this.sessions.add(token);
    return token;
  }
}
