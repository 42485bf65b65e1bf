# Anyone may reach the players' ports. The API is for Tactus itself, and for namespaces that are labelled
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
        - {port: 7777, protocol: TCP} # WebSockets, and the locator for browsers.
        - {port: 7778, protocol: UDP} # WebTransport.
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
