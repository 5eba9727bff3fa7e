openapi: 3.1.0
info:
  title: Lineage catalog
  version: 0.1.0
  description: >-
    The catalog's HTTP routes. Until a token or OIDC is set up, they answer local requests without a token.
    A JSON body may be sent with `Content-Encoding: gzip`.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: .
security:
  - token: []
paths:
  /health:
    get:
      operationId: getHealth
      summary: Whether the server and its database answer
      security: []
      responses:
        "200":
          description: They do.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        default: {$ref: "#/components/responses/Error"}
  /health/live:
    get:
      operationId: getLiveness
      summary: Whether the server process answers, with or without its database
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: Those of all of this server's workers, in Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /graphql:
    get:
      operationId: getGraphql
      summary: Run a GraphQL query or subscription
      description: The same path takes WebSocket connections.
      parameters:
        - {name: query, in: query, required: true, schema: {type: string}}
        - {name: variables, in: query, description: A JSON object., schema: {type: string}}
        - {name: operationName, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Graphql"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: postGraphql
      summary: Run a GraphQL query, mutation or subscription
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query]
              properties:
                query: {type: string}
                variables: {type: [object, "null"]}
                operationName: {type: [string, "null"]}
      responses:
        "200": {$ref: "#/components/responses/Graphql"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lineage:
    post:
      operationId: postOpenLineageEvent
      summary: Store one OpenLineage event
      description: Needs the writer role.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OpenLineageEvent"}
      responses:
        "200":
          description: It is committed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventReceipt"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lineage/batch:
    post:
      operationId: postOpenLineageEvents
      summary: Store many OpenLineage events
      description: Needs the writer role. A refused event does not stop the others.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/OpenLineageEvent"}}
      responses:
        "200":
          description: Those not listed in `failed_events` are committed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchReceipt"}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/events:
    post:
      operationId: postEdgeEvents
      summary: Add one edge, or an array of them
      description: Needs the writer role.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {$ref: "#/components/schemas/EdgeEvent"}
                - {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/EdgeEvent"}}
      responses:
        "200":
          description: The receipt for one event, or for an array.
          content:
            application/json:
              schema:
                anyOf:
                  - {$ref: "#/components/schemas/EventReceipt"}
                  - {$ref: "#/components/schemas/BatchReceipt"}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/column:
    get:
      operationId: getLineageByColumnName
      summary: The lineage of every column of one name
      description: Follows direct column edges upstream and downstream, and draws them between datasets.
      parameters:
        - name: name
          in: query
          required: true
          description: A column's name in any letter case, or else a ref to one column.
          schema: {type: string}
          example: order_date
        - name: depth
          in: query
          description: The most edges to follow each way. Without it, there is no bound.
          schema: {type: integer, minimum: 0, maximum: 1000000}
        - name: limit
          in: query
          description: The most columns to draw. The farthest are left out first.
          schema: {type: integer, minimum: 1, maximum: 20000, default: 2000}
      responses:
        "200":
          description: The graph.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ColumnGraph"}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/node/{id}/history:
    get:
      operationId: getNodeHistory
      summary: A node's schema changes, runs and errors, newest first
      parameters:
        - name: id
          in: path
          required: true
          description: A ref to a dataset, column or job. It may hold slashes and colons.
          schema: {type: string}
          example: daily_sales
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The `next` of the previous page., schema: {type: string}}
      responses:
        "200":
          description: One page. A column's can be short, or empty, and still have a `next`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NodeHistory"}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/validate:
    post:
      operationId: validateNode
      summary: A dataset's health, trust and lineage
      description: It changes nothing, and needs only the reader role.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [node_id]
              properties:
                node_id: {type: string, description: A ref to a dataset or column.}
            example: {node_id: daily_sales}
      responses:
        "200":
          description: The report. For a column, all but `exists` is about its dataset.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/QualityReport"}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/alert:
    post:
      operationId: createAlertWebhook
      summary: Have one kind of alert about a node posted to a URL
      description: Needs the admin role. GraphQL lists, changes and deletes the webhook by its `id`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [node_id, event, webhook]
              additionalProperties: false
              properties:
                node_id: {type: string, description: "A ref to a dataset, column or job."}
                event:
                  type: string
                  enum: [schema_change, edge_lost, run_failure, check_failure, anomaly, staleness,
                    contract_breach, new_pii_flow, low_coverage, planned_change]
                webhook: {type: string, description: "A URL, or `env:CATALOG_WEBHOOK_NAME`."}
                upstream: {type: boolean, default: true, description: Whether all that feeds it counts too.}
                min_coverage: {type: [number, "null"], minimum: 0, maximum: 1, description: For low_coverage.}
            example: {node_id: daily_sales, event: schema_change, webhook: "https://hooks.example.invalid/a"}
      responses:
        "200":
          description: There was such a webhook already.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AlertWebhook"}
        "201":
          description: It was made.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AlertWebhook"}
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: getOpenapi
      summary: This document
      security: []
      responses:
        "200":
          description: An OpenAPI 3.1 document.
          content:
            application/json:
              schema: {type: object, required: [openapi, info, paths]}
        default: {$ref: "#/components/responses/Error"}
  /api/lineage/records:
    post:
      operationId: postRecordLinks
      summary: Say which source keys made which target keys
      description: >-
        Needs the writer role. A field that all rows share may stand beside `records`, or in the query string.
        A post holds at most 100,000 links and 32 MiB. A bad row is refused alone, and a repeat adds nothing.
      parameters:
        - {name: source, in: query, schema: {type: string}}
        - {name: target, in: query, schema: {type: string}}
        - {name: job, in: query, schema: {type: string}}
        - {name: run_id, in: query, schema: {type: string}}
        - {name: origin, in: query, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: array, items: {$ref: "#/components/schemas/RecordLink"}}
                - allOf:
                    - {$ref: "#/components/schemas/RecordLinkContext"}
                    - required: [records]
                      properties:
                        records: {type: array, items: {$ref: "#/components/schemas/RecordLink"}}
          application/x-ndjson:
            schema: {type: string, description: One RecordLink on each line.}
      responses:
        "200":
          description: All but the refused rows are committed.
          content:
            application/json:
              schema:
                type: object
                required: [status, received, added, repeated, refused, warnings]
                properties:
                  status: {enum: [success, partial_success]}
                  received: {type: integer, description: Rows.}
                  added: {type: integer, description: Links that were new.}
                  repeated: {type: integer, description: Links that were stored already.}
                  refused:
                    type: array
                    items:
                      type: object
                      required: [index, reason]
                      properties: {index: {type: integer}, reason: {type: string}}
                  warnings: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: An API token or an OIDC access token.}
  responses:
    Error:
      description: >-
        400 bad input, 401 no valid token, 403 too low a role, 404 no such thing, 408 sent too slowly,
        413 too large, 415 not JSON, 429 too many requests, 503 the database is away.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              errors: {type: array, description: "The same, where GraphQL clients look.", items: {type: object}}
    Graphql:
      description: "The answer, or with `Accept: text/event-stream` a stream of answers."
      content:
        application/json:
          schema:
            type: object
            properties:
              data: {type: [object, "null"]}
              errors: {type: array, items: {type: object}}
        text/event-stream:
          schema: {type: string}
  schemas:
    RecordKey:
      description: A list is a composite key.
      type: [string, integer, array]
      items: {type: [string, integer, "null"]}
    RecordLinkContext:
      type: object
      properties:
        source: {type: string, description: A ref to the dataset that was read.}
        target: {type: string, description: A ref to the dataset that was written.}
        job: {type: [string, "null"], description: A ref. A job that is not known yet needs its URN.}
        run_id: {type: [string, "null"]}
        origin: {type: [string, "null"], description: What a purge knows these links by.}
    RecordLink:
      allOf:
        - {$ref: "#/components/schemas/RecordLinkContext"}
        - required: [target_key]
          oneOf: [{required: [source_key]}, {required: [source_keys]}]
          properties:
            source_key: {$ref: "#/components/schemas/RecordKey"}
            source_keys: {type: array, minItems: 1, maxItems: 10000, items: {$ref: "#/components/schemas/RecordKey"}}
            target_key: {$ref: "#/components/schemas/RecordKey"}
    ColumnGraph:
      type: object
      required: [nodes, edges, truncated, goes_deeper, gaps]
      properties:
        nodes:
          type: array
          items:
            type: object
            required: [id, type, source, name, fields]
            properties:
              id: {type: string, description: A dataset's URN.}
              type: {type: string, description: "Its kind, such as `table` or `dashboard`."}
              source: {type: string, description: "Its platform, else its namespace."}
              name: {type: string}
              fields: {type: array, description: Its columns that are in the graph., items: {type: string}}
        edges:
          type: array
          items:
            type: object
            required: [from, to, field, from_field]
            properties:
              from: {type: string, description: A node's id.}
              to: {type: string, description: A node's id.}
              field: {type: string, description: The column of `to`.}
              from_field: {type: string, description: The column of `from`.}
        truncated: {type: boolean, description: Whether `limit` left something out.}
        goes_deeper: {type: boolean, description: Whether `depth` did.}
        gaps:
          type: array
          description: URNs of datasets on the way whose column lineage is not fully known.
          items: {type: string}
    NodeHistory:
      type: object
      required: [node_id, history, truncated, next]
      properties:
        node_id: {type: string, description: The node's URN.}
        history:
          type: array
          items:
            oneOf:
              - {$ref: "#/components/schemas/SchemaMoment"}
              - {$ref: "#/components/schemas/RunMoment"}
              - {$ref: "#/components/schemas/CheckMoment"}
        truncated: {type: boolean, description: Whether there is another page.}
        next: {type: [string, "null"], description: Pass it as `after`.}
    SchemaMoment:
      type: object
      required: [at, type, origin, changes, columns]
      properties:
        at: {type: string, format: date-time}
        type: {const: schema_change}
        origin: {type: string, description: Who reported the schema.}
        changes:
          type: array
          description: Empty for the first schema known.
          items:
            type: object
            required: [kind, column, old_type, new_type]
            properties:
              kind: {type: string}
              column: {type: string}
              old_type: {type: [string, "null"]}
              new_type: {type: [string, "null"]}
        columns:
          type: array
          items:
            type: object
            required: [name, data_type]
            properties: {name: {type: string}, data_type: {type: [string, "null"]}}
    RunMoment:
      type: object
      required: [at, type, run, error]
      properties:
        at: {type: string, format: date-time}
        type: {enum: [run, error], description: A failed run is an `error`.}
        run:
          type: object
          required: [run_id, job, state, started_at, ended_at, rows_written]
          properties:
            run_id: {type: string}
            job: {type: string, description: The job's URN.}
            state: {type: string}
            started_at: {type: [string, "null"], format: date-time}
            ended_at: {type: [string, "null"], format: date-time}
            rows_written: {type: [integer, "null"]}
        error: {type: [string, "null"], description: Null too where SQL is withheld from the caller.}
    CheckMoment:
      type: object
      description: A failed check.
      required: [at, type, check, error]
      properties:
        at: {type: string, format: date-time}
        type: {const: error}
        check:
          type: object
          required: [name, column, severity]
          properties:
            name: {type: string}
            column: {type: [string, "null"]}
            severity: {type: [string, "null"]}
        error: {type: [string, "null"], description: Null too where SQL is withheld from the caller.}
    QualityReport:
      type: object
      required: [node_id, dataset, valid, exists, health, issues, trust, lineage]
      properties:
        node_id: {type: string, description: The node's URN.}
        dataset: {type: string, description: The URN of the dataset that was examined.}
        valid: {type: boolean, description: It exists and has no issues. `health` says if it was ever observed.}
        exists: {type: boolean, description: False once it was dropped.}
        health: {enum: [HEALTHY, DEGRADED, FAILING, UNKNOWN]}
        issues:
          type: array
          items:
            type: object
            required: [kind, state, message, at, node_id, distance]
            properties:
              kind: {type: string}
              state: {enum: [DEGRADED, FAILING]}
              message: {type: string}
              at: {type: string, format: date-time}
              node_id: {type: string, description: The dataset that has the trouble.}
              distance: {type: integer, description: How far upstream that is. 0 for the dataset itself.}
        trust:
          type: object
          required: [score, coverage, transparency, anomaly_rate, observations, improvements]
          properties:
            score: {type: number}
            coverage: {type: number}
            transparency: {type: number}
            anomaly_rate: {type: number}
            observations: {type: integer}
            improvements:
              type: array
              items:
                type: object
                required: [action, gain]
                properties: {action: {type: string}, gain: {type: number}}
        lineage:
          type: object
          required: [status, problems, gaps]
          properties:
            status: {type: string}
            problems: {type: array, items: {type: string}}
            gaps:
              type: array
              description: URNs of datasets upstream whose lineage is not fully known.
              items: {type: string}
    AlertWebhook:
      type: object
      required: [id, node_id, event, upstream, target, secret, warnings]
      properties:
        id: {type: string, description: The webhook's name.}
        node_id: {type: string, description: The URN that it watches.}
        event: {type: string}
        upstream: {type: boolean}
        target: {type: string, description: The scheme and host of its URL.}
        secret: {type: [string, "null"], description: The signing secret. Only the first reply has it.}
        warnings: {type: array, items: {type: string}}
    OpenLineageEvent:
      type: object
      description: A run, job or dataset event of the OpenLineage specification.
    EdgeEvent:
      type: object
      required: [source, target]
      properties:
        source: {type: string, description: "A dataset's name or URN, or a column's URN."}
        target: {type: string, description: The same kind of thing as the source.}
        transformation: {type: string}
        timestamp: {type: string, format: date-time}
        job: {type: string, description: A job's name or URN.}
        operation: {type: string}
    EventReceipt:
      type: object
      required: [status, warnings]
      properties:
        status: {const: success}
        warnings: {type: array, items: {type: string}}
    BatchReceipt:
      type: object
      required: [status, summary, failed_events, warnings]
      properties:
        status: {enum: [success, partial_success]}
        summary:
          type: object
          required: [received, successful, failed, retriable, non_retriable]
          additionalProperties: {type: integer}
        failed_events:
          type: array
          items:
            type: object
            required: [index, reason, retriable]
            properties: {index: {type: integer}, reason: {type: string}, retriable: {type: boolean}}
        warnings:
          type: array
          items:
            type: object
            required: [index, message]
            properties: {index: {type: integer}, message: {type: string}}
