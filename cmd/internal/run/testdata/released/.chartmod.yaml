# Every key and name that the first release takes.
version: 1
only: [nindent, indent-depth, json-env, string-or-object, affinity-override, scheduling, unread-value]
skip: [affinity-override]
exclude:
  - charts/upstream-*
keys: [executor.nodeSelector]
fields: [dnsConfig, dnsPolicy, hostAliases, hostname, imagePullSecrets, nodeName, os, preemptionPolicy,
  priorityClassName, readinessGates, resourceClaims, runtimeClassName, schedulerName, schedulingGates, subdomain,
  topologySpreadConstraints]
perComponent: true
values:
  - envs/common.yaml
  - file: envs/kafka.yaml
    charts: [charts/kafka]
schemaFields:
  category: advanced
  mutable: true
bump: patch
tests: true
pr:
  signoff: true
