<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:file="http://www.mulesoft.org/schema/mule/file"
      xmlns:os="http://www.mulesoft.org/schema/mule/os">

  <global-property name="db.url" value="jdbc:sqlite:accounts.db"/>

  <db:config name="Accounts">
    <db:generic-connection url="${db.url}"/>
  </db:config>

  <global-property name="postal" value="94105"/>

  <flow name="exportLocalAccounts">
    <scheduler>
      <scheduling-strategy>
        <fixed-frequency frequency="10" timeUnit="SECONDS"/>
      </scheduling-strategy>
    </scheduler>

    <os:retrieve key="lastAccountId" target="lastId">
      <os:default-value>#[0]</os:default-value>
    </os:retrieve>

    <db:select config-ref="Accounts">
      <db:sql>SELECT id, name, postal FROM accounts WHERE postal = :postal AND id > :lastId ORDER BY id</db:sql>
      <db:input-parameters>#[{ postal: p('postal'), lastId: vars.lastId }]</db:input-parameters>
    </db:select>

    <choice>
      <when expression="#[not isEmpty(payload)]">
        <!-- Hinny makes this permanent only if the write below succeeds. -->
        <os:store key="lastAccountId">
          <os:value>#[max(payload.id)]</os:value>
        </os:store>
        <file:write path="output/accounts.csv" mode="APPEND">
          <file:content>#[output application/csv header=false --- payload]</file:content>
        </file:write>
        <logger message="Exported #[payload.name joinBy ' and ']"/>
      </when>
      <otherwise>
        <logger message="No new accounts"/>
      </otherwise>
    </choice>
  </flow>
</mule>
