apiVersion: v2
name: web
description: A server with a fault for each pattern
version: 1.2.3
dependencies:
  - name: cache
    version: 1.0.0
    repository: https://charts.example.com
