# From the repository's root: docker build -f deploy/Dockerfile -t tactus .
FROM debian:12-slim AS build
WORKDIR /tactus
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN cmake --preset release -DTACTUS_TESTS=OFF && cmake --build --preset release --target tactus
# The packages of the libraries that the program names.
RUN objdump -p build/release/tactus | awk '$1 == "NEEDED" { print "*-linux-gnu/" $2 }' \
    | xargs dpkg -S | cut -d: -f1 | sort -u > packages

FROM debian:12-slim
RUN --mount=from=build,source=/tactus/packages,target=/packages \
    apt-get update \
    && xargs -a /packages apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home tactus \
    && install -d -o tactus -m 0700 /var/lib/tactus
COPY --from=build /tactus/build/release/tactus /usr/local/bin/
COPY configs/maps /usr/share/tactus/maps
USER 10001
WORKDIR /var/lib/tactus
ENV TACTUS_MAPS=/usr/share/tactus/maps TACTUS_DATA_DIR=/var/lib/tactus
EXPOSE 7777/udp 8080/tcp
ENTRYPOINT ["tactus"]
CMD ["serve"]
