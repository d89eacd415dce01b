// An app with every kind of source. It feeds itself, except for the rows and requests that run.mjs sends.
import { muleXml } from '../../test/support/mule-xml.mjs';

const every = (milliseconds) =>
  `<scheduling-strategy><fixed-frequency frequency="${milliseconds}"/></scheduling-strategy>`;
const RESHAPE = `<ee:transform><ee:message><ee:set-payload>output json --- { id: uuid(), at: now(), (uuid()): payload }</ee:set-payload></ee:message></ee:transform>`;
const flow = (name, source, body = RESHAPE) => `<flow name="${name}">${source}${body}</flow>`;

export function enduranceApp({ database, activemq, rabbitmq, sftp, ftp, org, folder, port }) {
  return muleXml(`
  <db:config name="db"><db:generic-connection url="${database.jdbcUrl}"/></db:config>
  <http:listener-config name="http-config"><http:listener-connection host="127.0.0.1" port="${port}"/></http:listener-config>
  <vm:config name="vm-config"><vm:queues><vm:queue queueName="work" queueType="PERSISTENT"/></vm:queues></vm:config>
  <jms:config name="jms-config"><jms:active-mq-connection username="${activemq.username}" password="${activemq.password}">
    <jms:factory-configuration brokerUrl="${activemq.url}"/></jms:active-mq-connection></jms:config>
  <amqp:config name="amqp-config"><amqp:connection host="${rabbitmq.host}" port="${rabbitmq.port}"/></amqp:config>
  <sftp:config name="sftp-config"><sftp:connection host="${sftp.host}" port="${sftp.port}" username="${sftp.username}"
    identityFile="${sftp.identityFile}" workingDir="${sftp.root}"/></sftp:config>
  <ftp:config name="ftp-config"><ftp:connection host="${ftp.host}" port="${ftp.port}" username="${ftp.username}" password="${ftp.password}"/></ftp:config>
  <salesforce:sfdc-config name="org"><salesforce:basic-connection username="${org.user.username}"
    password="${org.user.password}" securityToken="${org.user.securityToken}" url="${org.loginUrl}"/></salesforce:sfdc-config>

  ${flow('http', '<http:listener config-ref="http-config" path="/"/>', `${RESHAPE}<vm:publish config-ref="vm-config" queueName="work"/>`)}
  ${flow('vm', '<vm:listener config-ref="vm-config" queueName="work"/>', '<jms:publish config-ref="jms-config" destination="work"/>')}
  ${flow(
    'jms',
    '<jms:listener config-ref="jms-config" destination="work" numberOfConsumers="8"/>',
    '<amqp:publish config-ref="amqp-config"><amqp:routing-keys><amqp:routing-key value="work"/></amqp:routing-keys></amqp:publish>',
  )}
  ${flow('amqp', '<amqp:listener config-ref="amqp-config" queueName="work"/>')}
  ${flow('rows', `<db:listener config-ref="db" table="events" watermarkColumn="id" idColumn="id">${every(500)}</db:listener>`)}
  ${flow(
    'batch',
    `<scheduler>${every(1000)}</scheduler>`,
    `<os:retrieve key="last" target="last"><os:default-value>#[0]</os:default-value></os:retrieve>
    <db:select config-ref="db"><db:sql>SELECT * FROM events WHERE id > :last ORDER BY id</db:sql>
      <db:input-parameters>#[{ last: vars.last }]</db:input-parameters></db:select>
    <os:store key="last"><os:value>#[max(payload.id) default vars.last]</os:value></os:store>
    <batch:job jobName="copy"><batch:process-records><batch:step name="copy"><batch:aggregator size="200">
      <db:bulk-insert config-ref="db"><db:sql>INSERT INTO copies VALUES (:id, :note)</db:sql></db:bulk-insert>
    </batch:aggregator></batch:step></batch:process-records>
    <batch:history><batch:expiration maxAge="1" ageUnit="MINUTES"/></batch:history></batch:job>`,
  )}
  ${flow(
    'feed',
    `<scheduler>${every(200)}</scheduler>`,
    `${RESHAPE}<file:write path="#['${folder}/in/$(uuid()).json']"/>
    <sftp:write config-ref="sftp-config" path="#['in/$(uuid()).json']"/><ftp:write config-ref="ftp-config" path="#['in/$(uuid()).json']"/>
    <salesforce:create config-ref="org" type="Account"><salesforce:records>#[[{ Name: uuid() }]]</salesforce:records></salesforce:create>`,
  )}
  ${flow('file', `<file:listener directory="${folder}/in" autoDelete="true">${every(500)}</file:listener>`)}
  ${flow('sftp', `<sftp:listener config-ref="sftp-config" directory="in" autoDelete="true">${every(1000)}</sftp:listener>`)}
  ${flow('ftp', `<ftp:listener config-ref="ftp-config" directory="in" autoDelete="true">${every(1000)}</ftp:listener>`)}
  ${flow('salesforce', `<salesforce:new-object-listener config-ref="org" objectType="Account">${every(5000)}</salesforce:new-object-listener>`)}`);
}
