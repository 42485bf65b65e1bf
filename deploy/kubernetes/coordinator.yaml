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
        fsGroup: 10001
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
            - name: TACTUS_CONFIG
              value: /etc/tactus/server.toml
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
            - name: browsers
              containerPort: 7777
          # Not /readyz: while Redis is down a coordinator should still answer, and say so.
          readinessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/tactus, readOnly: true}
            - {name: member-tls, mountPath: /run/secrets/members, readOnly: true}
            - {name: browser-tls, mountPath: /run/secrets/browsers, readOnly: true}
      volumes:
        - name: config
          configMap: {name: tactus-config}
        - name: member-tls
          secret: {secretName: tactus-tls, defaultMode: 0440}
        - name: browser-tls
          secret: {secretName: tactus-browser-tls, defaultMode: 0440, optional: true}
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
    - {name: http, port: 8080, targetPort: http, appProtocol: https}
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
    - {name: browsers, port: 7777, targetPort: browsers, protocol: TCP}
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
