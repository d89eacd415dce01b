<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:json="http://www.mulesoft.org/schema/mule/json">

  <db:mysql-config name="Accounts" host="${db.host}" port="${db.port}" database="${db.name}"
                   user="${db.user}" password="${db.password}"/>

  <flow name="pollAccounts" processingStrategy="synchronous">
    <poll>
      <fixed-frequency-scheduler frequency="10" timeUnit="SECONDS"/>
      <watermark variable="lastId" default-expression="0" selector="MAX" selector-expression="#[payload.id]"/>
      <db:select config-ref="Accounts">
        <db:parameterized-query>SELECT id, name FROM accounts WHERE id > #[flowVars.lastId] ORDER BY id</db:parameterized-query>
      </db:select>
    </poll>

    <foreach>
      <json:object-to-json-transformer/>
      <logger message="New account: #[payload]"/>
    </foreach>
  </flow>
</mule>
