environments:
  stage: {hive: "airflow:hive_stage"}
  prod: {hive: "airflow:hive_prod"}
