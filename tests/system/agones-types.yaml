# Agones's types for an API server that has no Agones. They have only the fields that our manifests
# use, so any other is refused until it has been looked up in Agones's reference and added here.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.agones.dev}
spec:
  group: agones.dev
  scope: Namespaced
  names: {kind: Fleet, plural: fleets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [template]
              properties:
                scheduling: {type: string, enum: [Packed, Distributed]}
                priorities:
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string, enum: [Counter, List]}
                      key: {type: string}
                      order: {type: string, enum: [Ascending, Descending]}
                template:
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      required: [template]
                      properties:
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              portPolicy: {type: string, enum: [Dynamic, Static, Passthrough]}
                              protocol: {type: string, enum: [UDP, TCP, TCPUDP]}
                              containerPort: {type: integer, minimum: 1, maximum: 65535}
                        health:
                          type: object
                          properties:
                            initialDelaySeconds: &natural {type: integer, minimum: 0}
                            periodSeconds: *natural
                            failureThreshold: {type: integer, minimum: 1}
                        counters:
                          type: object
                          additionalProperties:
                            type: object
                            properties: {count: *natural, capacity: *natural}
                        eviction:
                          type: object
                          properties:
                            safe: {type: string, enum: [Always, OnUpgrade, Never]}
                        # The test makes a pod of it, which the API server then checks.
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleetautoscalers.autoscaling.agones.dev}
spec:
  group: autoscaling.agones.dev
  scope: Namespaced
  names: {kind: FleetAutoscaler, plural: fleetautoscalers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [fleetName, policy]
              properties:
                fleetName: {type: string}
                policy:
                  type: object
                  required: [type]
                  properties:
                    type: {type: string, enum: [Buffer, Webhook, Counter, List]}
                    counter:
                      type: object
                      required: [key, bufferSize, maxCapacity]
                      properties:
                        key: {type: string}
                        bufferSize: {x-kubernetes-int-or-string: true}
                        minCapacity: {type: integer, minimum: 0}
                        maxCapacity: &positive {type: integer, minimum: 1}
                sync:
                  type: object
                  properties:
                    type: {type: string, enum: [FixedInterval]}
                    fixedInterval: {type: object, properties: {seconds: *positive}}
