<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:context="http://www.springframework.org/schema/context"
      xmlns:sfdc="http://www.mulesoft.org/schema/mule/sfdc">

  <context:property-placeholder location="app.properties"/>

  <sfdc:config name="crm" url="${salesforce.url}" username="${salesforce.username}"
               password="${salesforce.password}" securityToken="${salesforce.token}"/>

  <flow name="new-accounts" processingStrategy="synchronous">
    <poll>
      <fixed-frequency-scheduler frequency="1" timeUnit="MINUTES"/>
      <watermark variable="newest" default-expression="2000-01-01T00:00:00Z"
                 selector="MAX" selector-expression="#[payload.CreatedDate]"/>
      <!-- Salesforce stamps a record to the second, and before it commits. Staying two minutes behind
           keeps the mark from passing a record that is still to appear. -->
      <sfdc:query config-ref="crm" query="SELECT Name, CreatedDate FROM Account
          WHERE CreatedDate > #[flowVars.newest] AND CreatedDate &lt; #[server.dateTime.plusMinutes(-2)]
          ORDER BY CreatedDate"/>
    </poll>
    <logger level="INFO" message="Accounts since #[flowVars.newest]: #[payload.size()]"/>
    <foreach>
      <logger level="INFO" message="New account: #[payload.Name] (#[payload.CreatedDate])"/>
    </foreach>
  </flow>
</mule>
