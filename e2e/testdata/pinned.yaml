nodeSelector:
  pool: data
tolerations:
  - key: pool
    value: data
    effect: NoSchedule
