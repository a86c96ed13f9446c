apiVersion: v2
name: fixed
description: The same addon, with a peer list that KubeBlocks keeps current.
version: 1.0.1
appVersion: "3.9.2"
