# Snowflake IDs with no store: each pod's ordinal is its worker number, and its cursor is on a volume.
# Nothing else may use these numbers. Never force-delete a pod, which may leave two with one ordinal.
# kubectl create secret generic tickmint --from-literal=token=…
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: tickmint }
spec:
  replicas: 3
  serviceName: tickmint
  selector:
    matchLabels: { app: tickmint }
  template:
    metadata:
      labels: { app: tickmint }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532 }
      containers:
        - name: tickmint
          image: tickmint:0.1.0 # Build it from the Dockerfile beside this file.
          args: [serve, --listen, "0.0.0.0:8080"]
          ports: [{ name: http, containerPort: 8080 }]
          env:
            - name: TICKMINT_TOKEN
              valueFrom: { secretKeyRef: { name: tickmint, key: token } }
            - name: TICKMINT_WORKER # The label is there from Kubernetes 1.28 on.
              valueFrom:
                { fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" } }
            - { name: TICKMINT_STATE_DIR, value: /state }
          # A restart during an outage would throw the stock away, so only readiness asks /health.
          readinessProbe: { httpGet: { path: /health, port: http }, periodSeconds: 5 }
          livenessProbe: { tcpSocket: { port: http }, initialDelaySeconds: 15 }
          resources: { requests: { cpu: 100m, memory: 32Mi }, limits: { memory: 512Mi } }
          volumeMounts: [{ name: state, mountPath: /state }]
  volumeClaimTemplates:
    - metadata: { name: state }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 16Mi } } }
---
apiVersion: v1
kind: Service
metadata: { name: tickmint }
spec:
  selector: { app: tickmint }
  ports: [{ name: http, port: 8080, targetPort: http }]
