apiVersion: v2
name: store
description: A database whose pods cannot be pinned to a node
version: 0.1.0
