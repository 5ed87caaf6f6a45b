# Countersign on PostgreSQL. Its variables come from a .env file beside this one: see docs/operate/running.md.
services:
  countersign:
    build: .
    restart: unless-stopped
    # Longer than the slowest write, an image, so that a write being sent is not left unknown. An idle server stops at once.
    stop_grace_period: 300s
    ports:
      - "127.0.0.1:4680:4680"
    # Every variable in .env reaches the server. Those below take precedence.
    env_file:
      - path: .env
        required: false
    environment:
      COUNTERSIGN_HOST: 0.0.0.0
      COUNTERSIGN_PORT: "4680"
      COUNTERSIGN_DATABASE_URL: postgres://countersign:${POSTGRES_PASSWORD:?Set it in .env}@postgres/countersign
      COUNTERSIGN_SECRET_KEY: ${COUNTERSIGN_SECRET_KEY:?Set it in .env}
      COUNTERSIGN_PUBLIC_URL: ${COUNTERSIGN_PUBLIC_URL:-http://127.0.0.1:4680}
      COUNTERSIGN_ALLOW_NETWORK: ${COUNTERSIGN_ALLOW_NETWORK:-}
      COUNTERSIGN_TRUST_PROXY: ${COUNTERSIGN_TRUST_PROXY:-}
      COUNTERSIGN_SMTP_URL: ${COUNTERSIGN_SMTP_URL:-}
      COUNTERSIGN_MAIL_FROM: ${COUNTERSIGN_MAIL_FROM:-}
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that only sets up the database does not listen on.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "countersign"]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
