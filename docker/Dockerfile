FROM apache/airflow:3.3.2
COPY --chown=airflow:0 pyproject.toml README.md LICENSE /tmp/provider/
COPY --chown=airflow:0 airflow_hive_testing /tmp/provider/airflow_hive_testing
# Naming the image's own Airflow keeps pip from replacing it.
RUN pip install --no-cache-dir "apache-airflow==${AIRFLOW_VERSION}" /tmp/provider
