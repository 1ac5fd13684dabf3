# Whoever reaches Dask can run code with its S3 keys, so admit only this namespace and the operator.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: backnumber
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
