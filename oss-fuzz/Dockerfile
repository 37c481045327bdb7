# Copyright 2026 The tlafuzz authors
#
# Licensed under the Apache License, Version 2.0, or at your choice the MIT license.
# The former is at http://www.apache.org/licenses/LICENSE-2.0

# Apalache's Z3 needs glibc 2.34, which the default image lacks.
FROM gcr.io/oss-fuzz-base/base-builder-rust:ubuntu-24-04
# The image's own nightly may be older than the code needs. cargo-fuzz runs on stable here.
RUN rustup toolchain install stable --profile minimal
ENV RUSTUP_TOOLCHAIN=stable
COPY --from=eclipse-temurin:25-jdk /opt/java/openjdk /opt/jdk
ENV JAVA_HOME=/opt/jdk
# Give this the repository's address as its default when the project is submitted.
ARG REPOSITORY
RUN git clone --depth 1 "${REPOSITORY:?name the tlafuzz repository}" "$SRC/tlafuzz"
WORKDIR $SRC/tlafuzz
COPY build.sh $SRC/
