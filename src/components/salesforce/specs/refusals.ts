import { type ElementSpec, refusedElement } from '../../../engine/spec/element.ts';

const BY_HTTP = "Call Salesforce's REST API with http:request.";

/** What is not built. `polling` says how the app's version of Mule can watch for changes. */
export function refusals(prefix: string, polling: string): ElementSpec<unknown>[] {
  const refuse = (advice: string, names: string): ElementSpec<unknown>[] =>
    names.split(/\s+/).map((name) => refusedElement(`${prefix}:${name}`, advice));
  return [
    ...refuse(
      `The Streaming API is not supported. ${polling}`,
      `subscribe-topic subscribe-channel replay-topic replay-channel subscribe-streaming-channel
       replay-streaming-channel subscribe-topic-listener subscribe-channel-listener
       replay-topic-listener replay-channel-listener publish-topic publish-streaming-channel
       push-generic-event`,
    ),
    ...refuse(
      `The replication calls are not supported. ${polling}`,
      `get-updated get-updated-range get-updated-objects get-deleted get-deleted-range
       reset-updated-objects-timestamp`,
    ),
    ...refuse(
      `Use ${prefix}:create with the event as its type, as in type="Order__e".`,
      `publish-platform-event-message`,
    ),
    ...refuse(
      `Use ${prefix}:query, which reads any number of rows in little memory.`,
      `create-batch-for-query query-result-list query-result-stream query-result-stream-by-id
       query-xml-stream create-query-job-bulk-api-v2 get-query-job-info-bulk-api-v2
       get-query-job-results-bulk-api-v2 get-all-query-jobs-bulk-api-v2 abort-query-job-bulk-api-v2
       delete-query-job-bulk-api-v2 paginated-query`,
    ),
    ...refuse(
      `Use ${prefix}:create-batch and ${prefix}:batch-result, which work on records.`,
      `create-batch-stream batch-result-stream`,
    ),
    ...refuse(`Apex calls are not supported. ${BY_HTTP}`, `invoke-apex-rest-method invoke-apex-soap-method`),
    ...refuse(
      "The Metadata API is not supported. Use Salesforce's own command line.",
      `create-metadata read-metadata update-metadata upsert-metadata delete-metadata rename-metadata
       list-metadata describe-metadata deploy-metadata retrieve-metadata`,
    ),
    ...refuse(
      `This call is not supported. ${BY_HTTP}`,
      `convert-lead merge mergemultiple find-duplicates find-duplicates-by-ids empty-recycle-bin
       set-password reset-password change-own-password get-user-info get-server-timestamp
       get-session-id get-all-jobs-bulk-api-v2`,
    ),
  ];
}
