apiVersion: apps/v1
kind: Deployment
metadata:
  name: tactus-coordinator
spec:
  replicas: 2
  selector:
    matchLabels: &coordinator
      app.kubernetes.io/name: tactus
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels: *coordinator
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *coordinator
      containers:
        - name: tactus
          image: tactus
          args: [coordinator, --http, "0.0.0.0:8080", --udp, "0.0.0.0:7777"]
          env:
            - name: TACTUS_ADVERTISE
              valueFrom:
                configMapKeyRef:
                  name: tactus
                  key: LOCATOR_ADDRESS
          envFrom:
            - secretRef:
                name: tactus
          ports:
            - name: http
              containerPort: 8080
            - name: locator
              containerPort: 7777
              protocol: UDP
          # Not /readyz: while Redis is down a coordinator should still answer, and say so.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
# For the studio's backend.
apiVersion: v1
kind: Service
metadata:
  name: tactus-api
spec:
  selector:
    app.kubernetes.io/name: tactus
    app.kubernetes.io/component: coordinator
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# For players whose host has gone silent, to ask where their match is.
apiVersion: v1
kind: Service
metadata:
  name: tactus-locator
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # The limits for each address need the player's own.
  selector:
    app.kubernetes.io/name: tactus
    app.kubernetes.io/component: coordinator
  ports:
    - {name: locator, port: 7777, targetPort: locator, protocol: UDP}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tactus-coordinator
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tactus
      app.kubernetes.io/component: coordinator
