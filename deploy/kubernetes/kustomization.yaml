# kubectl apply -k deploy/kubernetes
# It needs Agones, and the secrets `tactus` and `tactus-tls`: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tactus
resources:
  - namespace.yaml
  - coordinator.yaml
  - fleet.yaml
  - autoscaler.yaml
  - network-policy.yaml
images:
  - name: tactus
    newName: registry.example.com/tactus
    newTag: 0.2.0
configMapGenerator:
  - name: tactus
    literals:
      - TACTUS_ZONE=default
      # The public address of the service `tactus-locator`.
      - LOCATOR_ADDRESS=203.0.113.1:7777
  - name: tactus-config
    files:
      - server.toml
generatorOptions:
  disableNameSuffixHash: true
