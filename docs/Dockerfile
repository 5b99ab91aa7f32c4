# This file has not been built. From the project's root: docker build -f docs/Dockerfile -t reckon .
FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --no-default-features --features server --root /out

FROM debian:bookworm-slim
COPY --from=build /out/bin/reckon-server /usr/local/bin/
USER 65534:65534
# The server refuses to start without a token: docker run -e RECKON_TOKEN -p 50051:50051 reckon
ENV RECKON_LISTEN=0.0.0.0:50051
EXPOSE 50051
ENTRYPOINT ["reckon-server"]
