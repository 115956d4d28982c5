# From the root of a clone, on Linux:
#   make dist/tickmint && docker build --tag tickmint:0.1.0 --file examples/deploy/Dockerfile dist
FROM debian:stable-slim
COPY tickmint /usr/local/bin/
USER 65532
ENTRYPOINT ["tickmint"]
