# Any number of replicas, which claim worker numbers from a store.
# kubectl create secret generic tickmint --from-literal=token=… --from-literal=store=postgres://…
apiVersion: apps/v1
kind: Deployment
metadata: { name: tickmint }
spec:
  replicas: 3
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
            - name: TICKMINT_STORE
              valueFrom: { secretKeyRef: { name: tickmint, key: store } }
          # A restart during an outage would throw the stock away, so only readiness asks /health.
          readinessProbe: { httpGet: { path: /health, port: http }, periodSeconds: 5 }
          livenessProbe: { tcpSocket: { port: http }, initialDelaySeconds: 15 }
          resources: { requests: { cpu: 100m, memory: 32Mi }, limits: { memory: 512Mi } }
---
apiVersion: v1
kind: Service
metadata: { name: tickmint }
spec:
  selector: { app: tickmint }
  ports: [{ name: http, port: 8080, targetPort: http }]
