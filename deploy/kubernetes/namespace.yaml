apiVersion: v1
kind: Namespace
metadata:
  name: tactus
  labels:
    # Players reach a host at its node's ports, which the stricter levels forbid. In all else the
    # pods keep to `restricted`.
    pod-security.kubernetes.io/enforce: privileged
