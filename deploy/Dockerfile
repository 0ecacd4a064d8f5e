# From the project's root: docker build --file deploy/Dockerfile --tag annocomb:0.1.0 .
ARG SPARK_VERSION=4.3.0
FROM spark:${SPARK_VERSION}-scala2.13-java17-ubuntu AS spark

# Spark's own image has an older Python than annocomb needs, so Spark and its Java are copied onto this one.
FROM python:3.11-slim-bookworm
COPY --from=spark /opt/java/openjdk /opt/java/openjdk
COPY --from=spark /opt/spark /opt/spark
COPY --from=spark /opt/entrypoint.sh /opt/entrypoint.sh
COPY --from=spark /usr/bin/tini /usr/bin/tini

COPY pyproject.toml requirements.lock /src/
COPY deploy/build.py /src/deploy/
COPY jobs /src/jobs
COPY annocomb /src/annocomb
RUN python /src/deploy/build.py /opt/annocomb \
    && rm -r /src /opt/annocomb/environment.tar.gz /root/.cache \
    && useradd --create-home --uid 185 spark

ENV JAVA_HOME=/opt/java/openjdk \
    SPARK_HOME=/opt/spark \
    PYSPARK_PYTHON=/opt/annocomb/environment/bin/python
WORKDIR /home/spark
USER 185
ENTRYPOINT ["/opt/entrypoint.sh"]
