FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/arena
RUN uv sync --frozen --no-dev --no-editable --compile-bytecode --no-cache

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 arena && install -d -o arena -g arena -m 700 /data
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH ARENA_DATA_DIR=/data BENCHMARK_PORT=3001
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3001
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['BENCHMARK_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"]
# It does not start without ARENA_PASSWORD.
CMD ["arena", "serve", "--host", "0.0.0.0", "--no-browser"]
