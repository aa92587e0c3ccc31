FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/streakd /usr/local/bin/streakd
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV PATH=/usr/local/bin STREAKD_LISTEN=0.0.0.0:8080 STREAKD_DATA_DIR=/data TMPDIR=/data
EXPOSE 8080
ENTRYPOINT ["streakd"]
