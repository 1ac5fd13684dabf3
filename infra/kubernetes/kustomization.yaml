# kubectl apply --kustomize infra/kubernetes, once the Secrets and the ConfigMap of
# docs/cluster.md exist. Postgres and S3 are not included.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: backnumber
resources: [dask.yaml, prefect.yaml, network.yaml]
images:
  - name: backnumber
    newName: registry.example.org/backnumber # where you pushed infra/Dockerfile's image
