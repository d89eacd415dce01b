import { onTestFinished } from 'vitest';
import { startSalesforceFake } from '../../examples/support/salesforce-fake/index.mjs';
import { runProcessors, type TestAppOptions } from '../support/app.ts';

export async function fakeOrg(options = {}) {
  const org = await startSalesforceFake(options);
  onTestFinished(() => org.stop());
  return org;
}

function login({ user, loginUrl }) {
  return `username="${user.username}" password="${user.password}" securityToken="${user.securityToken}" url="${loginUrl}"`;
}

export function config4(org) {
  return `<salesforce:sfdc-config name="sf"><salesforce:basic-connection ${login(org)}/></salesforce:sfdc-config>`;
}

export function config3(org) {
  return `<sfdc:config name="sf" ${login(org)}/>`;
}

export function run4(org, processors: string, input = {}, options: TestAppOptions = {}) {
  return runProcessors(processors, input, { ...options, globals: config4(org) });
}

export function run3(org, processors: string, input = {}) {
  return runProcessors(processors, input, { mule: 3, globals: config3(org) });
}

export function query4(soql: string, parameters?: string, element = 'query') {
  const values = parameters
    ? `<salesforce:parameters><![CDATA[#[${parameters}]]]></salesforce:parameters>`
    : '';
  return `<salesforce:${element} config-ref="sf">
    <salesforce:salesforce-query><![CDATA[${soql}]]></salesforce:salesforce-query>${values}
  </salesforce:${element}>`;
}

export function callsTo(org, path: RegExp) {
  return org.requests.filter(({ url }) => path.test(url.pathname));
}

export const namesIn = (org, type = 'Account') => org.records(type).map(({ Name }) => Name);

export const PATIENTLY = { timeout: 25_000, interval: 20 };
