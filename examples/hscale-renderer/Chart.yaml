apiVersion: v2
name: hscale-renderer
description: The same addon, with a renderer that refreshes the peer list on scaling.
version: 1.0.2
appVersion: "3.9.2"
