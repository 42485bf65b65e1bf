# Each game server is one Tactus host with many matches. Coordinators place the matches, so
# nothing here needs a GameServerAllocation.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tactus
spec:
  # To scale down, the autoscaler counts hosts off in this order, the emptiest first, until its
  # buffer would be too small. Agones then deletes that many empty ones. Packed orders them by node,
  # so full hosts, which take nothing from the buffer, would be counted off, and spare ones deleted.
  scheduling: Distributed
  priorities:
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
          protocol: TCPUDP # TCP is for WebSockets.
        - name: webtransport
          portPolicy: Dynamic
          containerPort: 7778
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
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                # For pages that are served by HTTPS: see docs/deployment.md.
                # - {name: TACTUS_ADVERTISE, value: $(NODE_NAME).hosts.game.example}
                - name: TACTUS_CONFIG
                  value: /etc/tactus/server.toml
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
              # Whole cores, equal in both, so that the static CPU manager can make them this host's
              # own. Only then does it pin its shards.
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
                - {name: config, mountPath: /etc/tactus, readOnly: true}
                - {name: member-tls, mountPath: /run/secrets/members, readOnly: true}
                - {name: browser-tls, mountPath: /run/secrets/browsers, readOnly: true}
                - {name: data, mountPath: /var/lib/tactus}
          volumes:
            - name: config
              configMap: {name: tactus-config}
            - name: member-tls
              secret: {secretName: tactus-tls, defaultMode: 0440}
            - name: browser-tls
              secret: {secretName: tactus-browser-tls, defaultMode: 0440, optional: true}
            # The history's spool and the recordings take 1 GiB each. Past this the pod is evicted.
            - name: data
              emptyDir:
                sizeLimit: 3Gi
