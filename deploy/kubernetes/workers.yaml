# What differs between the services. pod.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotewire-ingest
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/component: ingest}
    spec:
      containers:
        - name: worker
          args: [serve, ingest, --concurrency=16, --http-host=0.0.0.0, --http-port=8080]
          envFrom:
            - configMapRef: {name: quotewire}
            - secretRef: {name: quotewire-access}
            # It parses strangers' files, so it gets no model key.
            - secretRef: {name: quotewire-readers, optional: true}
          # Two parsers of at most 2 GB each fit the memory limit.
          env:
            - {name: QUOTEWIRE_PARSER_PROCESSES, value: "2"}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 5Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotewire-extract
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: extract}
  template:
    metadata:
      labels: {app.kubernetes.io/component: extract}
    spec:
      containers:
        - name: worker
          args: [serve, extract, --concurrency=64, --http-host=0.0.0.0, --http-port=8080]
          envFrom:
            - configMapRef: {name: quotewire}
            - secretRef: {name: quotewire-access}
            - secretRef: {name: quotewire-models, optional: true}
          # The default would count the node's cores, not the limit.
          env:
            - {name: QUOTEWIRE_ENCODER_THREADS, value: "2"}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotewire-verify
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: verify}
  template:
    metadata:
      labels: {app.kubernetes.io/component: verify}
    spec:
      containers:
        - name: worker
          args: [serve, verify, --concurrency=64, --http-host=0.0.0.0, --http-port=8080]
          envFrom:
            - configMapRef: {name: quotewire}
            - secretRef: {name: quotewire-access}
            - secretRef: {name: quotewire-models, optional: true}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quotewire-adjudicate
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: adjudicate}
  template:
    metadata:
      labels: {app.kubernetes.io/component: adjudicate}
    spec:
      containers:
        - name: worker
          args: [serve, adjudicate, --concurrency=64, --http-host=0.0.0.0, --http-port=8080]
          envFrom:
            - configMapRef: {name: quotewire}
            - secretRef: {name: quotewire-access}
            - secretRef: {name: quotewire-models, optional: true}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
