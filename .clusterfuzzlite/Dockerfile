# Apalache's Z3 needs glibc 2.34, which the default image lacks.
FROM gcr.io/oss-fuzz-base/base-builder-rust:ubuntu-24-04
# The image's own nightly may be older than the code needs. cargo-fuzz runs on stable here.
RUN rustup toolchain install stable --profile minimal
ENV RUSTUP_TOOLCHAIN=stable
COPY --from=eclipse-temurin:25-jdk /opt/java/openjdk /opt/jdk
ENV JAVA_HOME=/opt/jdk
COPY . $SRC/tlafuzz
WORKDIR $SRC/tlafuzz
COPY oss-fuzz/build.sh $SRC/
