# Neo4j 5.26 with Graph Data Science, reachable from this machine only.
#   NEO4J_PASSWORD=... docker compose up --detach --wait
name: termweave

services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - "127.0.0.1:${NEO4J_BOLT_PORT:-7687}:7687"
      - "127.0.0.1:${NEO4J_HTTP_PORT:-7474}:7474"
    # The image's NEO4J_AUTH refuses a password with "/", and reads one that starts with "-" as an option.
    # Its entrypoint still installs the plugin and writes the settings, and then runs this as the user neo4j.
    command:
      - bash
      - -ec
      - |
        neo4j-admin dbms set-initial-password -- "$$PASSWORD"
        exec neo4j console
    environment:
      # The image takes every variable that starts with NEO4J_ for a setting, and skips those that are empty.
      PASSWORD: "${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of at least 8 characters}"
      NEO4J_PLUGINS: '["graph-data-science"]'
      # Neo4j will not start if the heap and the page cache exceed the memory, so the heap is a share of it.
      NEO4J_server_jvm_additional: -XX:MaxRAMPercentage=40
      NEO4J_server_memory_heap_max__size: "${NEO4J_HEAP:-}"
      NEO4J_server_memory_pagecache_size: "${NEO4J_PAGE_CACHE:-512m}"
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
    volumes:
      - data:/data
      - logs:/logs
      # The image downloads GDS at every start. With no network, the last one is still here.
      - plugins:/plugins
    # Docker's ten seconds may not be enough for the last checkpoint.
    stop_grace_period: 2m
    # The image starts without a plugin that it could not download, so the check logs in and calls GDS.
    # It logs in only until that has worked: after a change of password, its attempts would lock the user out.
    healthcheck:
      test:
        - CMD
        - bash
        - -ec
        - |
          wget --quiet --output-document=/dev/null http://localhost:7474
          test -e /tmp/has-gds && exit
          wget --quiet --output-document=- --auth-no-challenge --user=neo4j --password="$$PASSWORD" \
            --header='Content-Type: application/json' \
            --post-data='{"statements": [{"statement": "RETURN gds.version()"}]}' \
            http://localhost:7474/db/neo4j/tx/commit | grep --quiet --fixed-strings '"errors":[]'
          touch /tmp/has-gds
      interval: 10s
      retries: 60

volumes:
  data:
  logs:
  plugins:
