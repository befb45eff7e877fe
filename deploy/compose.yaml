# PostgreSQL and two scrapyd nodes. docs/deployment.md says how to use them.
x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  stop_grace_period: 1m
  environment:
    SCRAPYD_USERNAME: ${SCRAPYD_USERNAME:-topicspider}
    SCRAPYD_PASSWORD: ${SCRAPYD_PASSWORD:?set SCRAPYD_PASSWORD}
    PGPASSWORD: ${PGPASSWORD:?set PGPASSWORD}
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: topicspider
      POSTGRES_PASSWORD: ${PGPASSWORD:?set PGPASSWORD}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username topicspider
      interval: 2s
      retries: 30
  node1:
    <<: *node
    ports: ["127.0.0.1:6801:6800"]
  node2:
    <<: *node
    ports: ["127.0.0.1:6802:6800"]

volumes:
  database:
