<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:file="http://www.mulesoft.org/schema/mule/file">

  <global-property name="db.url" value="jdbc:sqlite:accounts.db"/>

  <db:config name="Accounts">
    <db:generic-connection url="${db.url}"/>
  </db:config>

  <flow name="exportAccounts" maxConcurrency="1">
    <db:listener config-ref="Accounts" table="accounts" watermarkColumn="id" idColumn="id">
      <scheduling-strategy>
        <fixed-frequency frequency="10" timeUnit="SECONDS"/>
      </scheduling-strategy>
    </db:listener>

    <file:write path="output/accounts.csv" mode="APPEND">
      <file:content>#[output application/csv header=false --- [payload]]</file:content>
    </file:write>
    <logger message="Exported #[payload.name]"/>
  </flow>
</mule>
