# The image of examples/fleet/job.yaml: docker build -t chartmod .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/chartmod ./cmd/chartmod

# `chartmod pr` needs git and CA certificates, and a shell for --run and --after.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/chartmod /usr/local/bin/chartmod
# This is the user "nobody", by number so that Kubernetes can check runAsNonRoot.
USER 65534:65534
ENV HOME=/tmp
WORKDIR /tmp
ENTRYPOINT ["chartmod"]
