# All three figures count matches.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: tactus
spec:
  fleetName: tactus
  policy:
    type: Counter
    counter:
      key: matches
      bufferSize: 150 # More than one host's, so that a dead host's matches have somewhere to go.
      minCapacity: 200
      maxCapacity: 12000
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
