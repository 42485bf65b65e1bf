# Anyone may send UDP. HTTP is for Tactus itself, and for namespaces that are labelled
# tactus-api=allowed: the backend's and Prometheus's.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tactus
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tactus
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: 7777, protocol: UDP}
    - ports:
        - {port: 8080, protocol: TCP} # Coordinators.
        - {port: 8090, protocol: TCP} # Hosts.
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: tactus
        - namespaceSelector:
            matchLabels:
              tactus-api: allowed
