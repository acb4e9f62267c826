apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: quotewire-kafka
spec:
  secretTargetRef:
    - {parameter: username, name: quotewire-access, key: QUOTEWIRE_KAFKA_USERNAME}
    - {parameter: password, name: quotewire-access, key: QUOTEWIRE_KAFKA_PASSWORD}
