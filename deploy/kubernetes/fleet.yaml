# Each game server is one Tactus host with many matches. Coordinators place the matches, so
# nothing here needs a GameServerAllocation.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tactus
spec:
  scheduling: Packed
  priorities:
    # The emptiest go first.
    - type: Counter
      key: matches
      order: Descending
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tactus
        app.kubernetes.io/component: host
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      counters:
        matches:
          count: 0
          capacity: 100 # What one host of the size below carries of your game. Measure it.
      # An evicted host drains.
      eviction:
        safe: OnUpgrade
      template:
        metadata:
          labels:
            app.kubernetes.io/name: tactus
            app.kubernetes.io/component: host
        spec:
          # A match with nowhere to go plays on for this long.
          terminationGracePeriodSeconds: 1800
          enableServiceLinks: false
          securityContext:
            fsGroup: 10001
            seccompProfile:
              type: RuntimeDefault # It usually forbids io_uring, and then the host uses sockets.
          containers:
            - name: tactus
              image: tactus
              # Agones's sidecar has port 8080.
              args: [serve, --udp, "0.0.0.0:7777", --http, "$(POD_IP):8090", --shards, "3"]
              env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: TACTUS_ZONE
                  valueFrom:
                    configMapKeyRef:
                      name: tactus
                      key: TACTUS_ZONE
              envFrom:
                - secretRef:
                    name: tactus
              ports:
                - name: http
                  containerPort: 8090
              # Whole cores, equal in both: with the static CPU manager they are this host's own.
              resources:
                requests: {cpu: "4", memory: 2Gi}
                limits: {cpu: "4", memory: 2Gi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: data
                  mountPath: /var/lib/tactus
          volumes:
            - name: data # The history's spool, of 1 GiB at most.
              emptyDir:
                sizeLimit: 2Gi
