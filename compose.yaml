services:
  arena:
    build: .
    env_file: .env
    environment:
      ARENA_PASSWORD: ${ARENA_PASSWORD:?Set ARENA_PASSWORD in .env}
      # These two must match the volume and the port below, whatever .env says.
      ARENA_DATA_DIR: /data
      BENCHMARK_PORT: "3001"
    ports:
      - "127.0.0.1:3001:3001"
    volumes:
      - arena-data:/data
    restart: unless-stopped

volumes:
  arena-data:
