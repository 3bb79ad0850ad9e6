ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For pycld2, which has no wheel for ARM.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
RUN python -m venv /opt/storyfold
WORKDIR /source
COPY . .
ARG EXTRAS=fulltext,parquet
RUN /opt/storyfold/bin/pip install --no-cache-dir --constraint requirements/test.lock ".[${EXTRAS}]"

FROM ${BASE}
COPY --from=build /opt/storyfold /opt/storyfold
# "generic", since the image may run on another processor than the one that built it.
ENV PATH=/opt/storyfold/bin:$PATH \
    NUMBA_CACHE_DIR=/opt/storyfold/kernels \
    NUMBA_CPU_NAME=generic \
    XDG_CACHE_HOME=/data/cache
RUN storyfold compile
RUN useradd --uid 10001 --home-dir /data --no-create-home storyfold \
    && install --directory --owner storyfold --mode 700 /data

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The long start is for a migration. http.client heeds no HTTP_PROXY, which feeds may need.
HEALTHCHECK --interval=15s --timeout=10s --start-period=15m CMD ["python", "-c", "import http.client, sys; server = http.client.HTTPConnection('127.0.0.1', 8000); server.request('GET', '/healthz'); sys.exit(server.getresponse().status != 200)"]
ENTRYPOINT ["storyfold"]
CMD ["serve", "--host", "0.0.0.0"]
