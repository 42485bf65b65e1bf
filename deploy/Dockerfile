# From the repository's root: docker build -f deploy/Dockerfile -t tactus .
# To use what scripts/package has already made, add: --build-context packages=build/package
FROM debian:12-slim AS build
WORKDIR /tactus
COPY scripts/install-packages scripts/
RUN scripts/install-packages build dpdk package web
COPY . .
RUN scripts/package

FROM scratch AS packages
COPY --from=build /tactus/build/package /

FROM debian:12-slim
RUN --mount=from=packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /packages/tactus_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home tactus \
    && install -d -o tactus -m 0700 /var/lib/tactus
USER 10001
WORKDIR /var/lib/tactus
ENV TACTUS_MAPS=/usr/share/tactus/maps TACTUS_DATA_DIR=/var/lib/tactus
EXPOSE 7777/udp 7777/tcp 7778/udp 8080/tcp
ENTRYPOINT ["tactus"]
CMD ["serve"]
