---
# For the Kubeflow Spark Operator. The claim must be ReadWriteMany: all pods read and write it.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: annocomb-compare
spec:
  type: Python
  pythonVersion: "3"
  mode: cluster
  sparkVersion: 4.3.0
  image: annocomb:0.1.0
  mainApplicationFile: local:///opt/annocomb/jobs/compare.py
  arguments: [/data/corpus, --out, /data/results, --overwrite]
  deps:
    pyFiles: [local:///opt/annocomb/annocomb.zip]
  restartPolicy:
    type: OnFailure
    onFailureRetries: 2
    onFailureRetryInterval: 60
    onSubmissionFailureRetries: 2
    onSubmissionFailureRetryInterval: 60
  volumes:
    - name: data
      persistentVolumeClaim:
        claimName: annocomb-data
  # The work is done in Python, whose memory counts as overhead.
  driver:
    cores: 1
    memory: 1g
    memoryOverhead: 4g
    serviceAccount: spark-operator-spark
    volumeMounts:
      - name: data
        mountPath: /data
  executor:
    instances: 4
    cores: 2
    memory: 1g
    memoryOverhead: 5g
    volumeMounts:
      - name: data
        mountPath: /data
