apiVersion: v2
name: deadlocked
description: A ZooKeeper addon whose scale-out never ends.
version: 1.0.0
appVersion: "3.9.2"
